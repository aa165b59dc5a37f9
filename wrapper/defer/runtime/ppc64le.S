/*
 * The stubs for ppc64le. Each jumps through a slot of its own, as a PLT entry does. A slot leads to
 * first_call until the resolver has stored the function's address in it.
 *
 * COUNT      the number of stubs. asneeded names them afterwards, on the model of asneeded_stub.
 * BIND_NOW   whether the slots are to be read-only.
 * IFUNC      is defined if each stub is to be one.
 *
 * The library's function leaves its own TOC pointer in r2, so the caller has to reload r2 after
 * "bl stub; nop", which a linker does not arrange for an ordinary local function. There are two
 * ways to ask for it. One is an IFUNC, but musl has none, and a pointer that lld makes to one cannot
 * be called from another file. The other is a local entry of 1, which gold and mold ignore.
 */
#define LARGEST_PAGE 65536
#define STUB_SIZE 64
#include "sections.inc"

	.abiversion 2
	.machine power8

	.section SLOTS
.Lslots:
	.rept COUNT
	.quad first_call
	.endr
	end_slots

	.text
	.balign 64
	.globl asneeded_stub
	.hidden asneeded_stub
	.size asneeded_stub, STUB_SIZE
asneeded_stub:
#ifndef IFUNC
	.type asneeded_stub, @function
	.localentry asneeded_stub, 1
#else
	.type asneeded_stub, @gnu_indirect_function
#endif
	.globl asneeded_stubs_start
	.hidden asneeded_stubs_start
.Lstubs:
#ifndef IFUNC
	.set asneeded_stubs_start, .Lstubs
#else
	.set asneeded_stubs_start, .Lstubs + 8
#endif
	.set index, 0
	.rept COUNT
#ifndef IFUNC
	mflr 0
	bcl 20, 31, 1f
1:	mflr 12
	mtlr 0
#else
	addi 3, 12, 8			/* the IFUNC's resolver chooses what follows it */
	blr
1:
#endif
	addis 11, 12, (.Lslots + 8 * index - 1b)@ha
	addi 11, 11, (.Lslots + 8 * index - 1b)@l
	ld 12, 0(11)
	lwsync				/* another thread may just have run the library's constructors */
	mtctr 12
	bctr
	.balign 64
	.set index, index + 1
	.endr

#define FRAME 400

.macro each_argument integer, float, vector
	.irp n, 3, 4, 5, 6, 7, 8, 9, 10
	\integer \n, 32 + 8 * (\n - 3)(1)
	.endr
	.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
	\float \n, 96 + 8 * (\n - 1)(1)
	.endr
	.irp n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
	li 0, 208 + 16 * (\n - 2)
	\vector \n, 1, 0
	.endr
.endm

/* r11 is the slot, and r12 this function's address. */
	.type first_call, @function
first_call:
	.cfi_startproc
	mflr 0
	std 0, 16(1)
	stdu 1, -FRAME(1)
	.cfi_def_cfa_offset FRAME
	.cfi_offset lr, 16
	std 2, 200(1)
	each_argument std, stfd, stvx
	addis 2, 12, (.TOC. - first_call)@ha
	addi 2, 2, (.TOC. - first_call)@l

	addis 6, 12, (.Lslots - first_call)@ha
	addi 6, 6, (.Lslots - first_call)@l
	sub 6, 11, 6
	srdi 6, 6, 3
	addi 3, 1, 32
	bl asneeded_resolve
	nop
	mr 12, 3

	each_argument ld, lfd, lvx
	ld 2, 200(1)
	addi 1, 1, FRAME
	.cfi_def_cfa_offset 0
	ld 0, 16(1)
	mtlr 0
	.cfi_restore lr
	mtctr 12
	bctr
	.cfi_endproc
	.size first_call, . - first_call
	label asneeded_stubs_end
