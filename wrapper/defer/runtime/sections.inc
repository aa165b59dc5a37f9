/*
 * The sections that all machines have. asneeded fills in the first two after assembling.
 *
 * MEMORY     the size of asneeded_memory.
 */

	.file "asneeded-stubs"		/* or else GNU ld records the object's own name */

	.section .rodata.asneeded, "a", %progbits
	.balign 4
	.globl asneeded_table
	.hidden asneeded_table
asneeded_table:

	.section .note.dlopen, "a", %note
	.balign 4

/* The state of each library, and the zeros that stand for the variables of an absent one. */
	.bss
	.balign 64
	.globl asneeded_memory
	.hidden asneeded_memory
asneeded_memory:
	.zero MEMORY

/* The addresses at which the stubs can be called through a pointer lie between these two labels. */
.macro label name
	.globl \name
	.hidden \name
\name:
.endm

/* By this note, asneeded finds the stubs in a stripped file, and one resolver finds another. */
	.section .note.asneeded, "a", %note
	.balign 4
	.long 9, 24, 1			/* the sizes of the owner and the body, and the type */
	.asciz "asneeded"
	.balign 4
	.quad asneeded_stubs_start - ., STUB_SIZE
	.hidden asneeded_follow
	.quad asneeded_follow - .

/*
 * The machine's file fills in the slots. Under -z now the loader protects them, and they have their
 * pages to themselves, because the resolver replaces whole pages.
 */
#if BIND_NOW
#define SLOTS .data.rel.ro.asneeded, "aw", %progbits
#define SLOTS_ALIGNMENT LARGEST_PAGE
#else
#define SLOTS .data.asneeded, "aw", %progbits
#define SLOTS_ALIGNMENT 8
#endif

	.section SLOTS
	.balign SLOTS_ALIGNMENT
	.globl asneeded_slots
	.hidden asneeded_slots
asneeded_slots:

.macro end_slots
	.pushsection SLOTS
	.balign SLOTS_ALIGNMENT
	.popsection
.endm

/*
 * dpkg-shlibdeps warns of an entry that no symbol comes from, and this is libdl's only one since
 * glibc 2.34. An older loader would fail on it, so no relocation that the loader sees may name it.
 */
#if SEPARATE_FILE && !MUSL
	.section .debug_asneeded, "", %progbits
	.weak __libdl_version_placeholder
	.quad __libdl_version_placeholder
#endif

/* The notes without which a linker takes a protection away from the whole output. */

	.section .note.GNU-stack, "", %progbits

#if MARKS
	.section .note.gnu.property, "a", %note
	.balign 8
	.long 4, 16, 5			/* the sizes of the owner and the body, NT_GNU_PROPERTY_TYPE_0 */
	.asciz "GNU"
	.long MARKS_PROPERTY, 4, MARKS, 0
#endif
