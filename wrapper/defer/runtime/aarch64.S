/*
 * The stubs for aarch64. Each jumps through a slot of its own, as a PLT entry does. A slot leads to
 * first_call until the resolver has stored the function's address in it.
 *
 * COUNT      the number of stubs. asneeded names them afterwards, on the model of asneeded_stub.
 * BIND_NOW   whether the slots are to be read-only.
 * MARKS      the output's BTI, PAC and GCS marks.
 */
#define MARKS_PROPERTY 0xc0000000	/* GNU_PROPERTY_AARCH64_FEATURE_1_AND */
#define LARGEST_PAGE 65536
#define STUB_SIZE 32
#include "sections.inc"

/* These do nothing on a processor without them, and older assemblers know only their numbers. */
#define BTI_C hint 34
#define PACIASP hint 25
#define AUTIASP hint 29

	.arch armv8-a+sve

	.section SLOTS
	.rept COUNT
	.quad first_call
	.endr
	end_slots

	.text
	.balign 32
	.globl asneeded_stub
	.hidden asneeded_stub
	.type asneeded_stub, %function
	.size asneeded_stub, STUB_SIZE
asneeded_stub:
	label asneeded_stubs_start
	.cfi_startproc
	.set index, 0
	.rept COUNT
#if MARKS & 1
	BTI_C
#endif
	adrp x16, asneeded_slots + 8 * index
	add x16, x16, :lo12:asneeded_slots + 8 * index
	ldar x17, [x16]			/* another thread may just have run the library's constructors */
	br x17
	.balign 32
	.set index, index + 1
	.endr
	.cfi_endproc

/*
 * A function with the vector calling convention must preserve v8-v23 whole, and one that takes SVE
 * arguments z8-z23 and p4-p15. So more is saved than carries arguments.
 */
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
#define PREDICATES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define AT_HWCAP 16
#define HWCAP_SVE_BIT 22

.macro each_integer operation
	\operation x0, x1, [x29, 32]
	\operation x2, x3, [x29, 48]
	\operation x4, x5, [x29, 64]
	\operation x6, x7, [x29, 80]
	\operation x8, x9, [x29, 96]	/* x8 is where a large result goes */
	\operation x10, x11, [x29, 112]
	\operation x12, x13, [x29, 128]
	\operation x14, x15, [x29, 144]
.endm

.macro each_neon operation
	.irp n, VECTORS
	\operation q\n, [sp, 16 * \n]
	.endr
.endm

/* A predicate is an eighth of a vector, so all 16 take the room of two. */
.macro each_sve operation
	.irp n, PREDICATES
	\operation p\n, [sp, \n, mul vl]
	.endr
	.irp n, VECTORS
	\operation z\n, [sp, 2 + \n, mul vl]
	.endr
.endm

/* x16 is the slot. */
	.type first_call, %function
first_call:
	.cfi_startproc
	BTI_C
	PACIASP
	.cfi_escape 0x2d		/* DW_CFA_AARCH64_negate_ra_state */
	stp x29, x30, [sp, -160]!
	.cfi_def_cfa_offset 160
	.cfi_offset x29, -160
	.cfi_offset x30, -152
	mov x29, sp
	.cfi_def_cfa_register x29
	stp x19, x20, [x29, 16]
	.cfi_offset x19, -144
	.cfi_offset x20, -136
	each_integer stp
	adrp x19, asneeded_slots
	add x19, x19, :lo12:asneeded_slots
	sub x19, x16, x19

	/* getauxval uses no vector register, but binding it lazily through the PLT would. */
	adrp x17, :got:getauxval
	ldr x17, [x17, :got_lo12:getauxval]
	mov x0, AT_HWCAP
	blr x17
	mov x20, x0
	tbnz x20, HWCAP_SVE_BIT, 1f
	sub sp, sp, 16 * 24
	each_neon str
	b 2f
1:	addvl sp, sp, -26
	each_sve str

2:	add x0, x29, 32
	ldp x1, x2, [x29, 40]
	lsr x3, x19, 3
	bl asneeded_resolve
	mov x17, x0

	tbnz x20, HWCAP_SVE_BIT, 3f
	each_neon ldr
	b 4f
3:	each_sve ldr

4:	each_integer ldp
	ldp x19, x20, [x29, 16]
	mov sp, x29
	ldp x29, x30, [sp], 160
	.cfi_def_cfa sp, 0
	.cfi_restore x19
	.cfi_restore x20
	.cfi_restore x29
	.cfi_restore x30
	AUTIASP
	.cfi_escape 0x2d
	br x17
	.cfi_endproc
	.size first_call, . - first_call
	label asneeded_stubs_end
