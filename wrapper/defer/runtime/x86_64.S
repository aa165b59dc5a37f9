/*
 * The stubs for x86-64. Each jumps through a slot of its own, as a PLT entry does. A slot leads to
 * first_call until the resolver has stored the function's address in it.
 *
 * COUNT      the number of stubs. asneeded names them afterwards, on the model of asneeded_stub.
 * BIND_NOW   whether the slots are to be read-only.
 * MARKS      the output's CET marks.
 */
#define MARKS_PROPERTY 0xc0000002	/* GNU_PROPERTY_X86_FEATURE_1_AND */
#define LARGEST_PAGE 4096
#define STUB_SIZE 32
#include "sections.inc"

.macro landing_pad
#if MARKS & 1
	endbr64
#endif
.endm

	.text
	.balign 32
	.globl asneeded_stub
	.hidden asneeded_stub
	.type asneeded_stub, @function
	.size asneeded_stub, STUB_SIZE
asneeded_stub:
	label asneeded_stubs_start
	.cfi_startproc
	.set index, 0
	.rept COUNT
	landing_pad
	jmp *asneeded_slots + 8 * index(%rip)
1:	landing_pad
	movl $index, %r11d		/* the one register that carries no argument */
	jmp first_call
	.balign 32, 0xcc

	.pushsection SLOTS
	.quad 1b
	.popsection
	.set index, index + 1
	.endr
	.cfi_endproc
	end_slots

/* SSE, AVX and AVX-512. In XSAVE's standard layout they end at byte 2688. */
#define VECTOR_STATE 0xe6
#define SAVE_AREA 2688
#define SAVED_MXCSR 24

	.local features
	.comm features, 4, 4

	.type first_call, @function
first_call:
	.cfi_startproc
	pushq %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq %rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq %rbx
	.cfi_offset %rbx, -24
	/* %rax counts a variadic call's vector arguments, and %r10 is the static chain. */
	.irp register, rax, rdi, rsi, rdx, rcx, r8, r9, r10
	pushq %\register
	.endr
	subq $SAVE_AREA, %rsp
	andq $-64, %rsp

	/* In a virtual machine CPUID traps, so its answer is kept. */
	movl features(%rip), %ebx
	testl %ebx, %ebx
	jnz 0f
	movl $1, %eax
	cpuid
	movl %ecx, %ebx
	orl $1, %ebx
	movl %ebx, features(%rip)
0:	andl $1 << 27, %ebx		/* OSXSAVE */
	jnz 1f
	fxsave (%rsp)
	jmp 2f
1:	xorl %edx, %edx
	/* XSAVE writes only a part of its header, and XRSTOR faults on rubbish in the rest. */
	.irp offset, 512, 520, 528, 536, 544, 552, 560, 568
	movq %rdx, \offset(%rsp)
	.endr
	movl $VECTOR_STATE, %eax
	xsave (%rsp)

2:	movl %r11d, %ecx
	leaq -24(%rbp), %rdi
	movq -40(%rbp), %rdx
	call asneeded_resolve
	movq %rax, %r11
	stmxcsr SAVED_MXCSR(%rsp)	/* what a constructor has set stays, as under -ffast-math */

	testl %ebx, %ebx
	jnz 3f
	fxrstor (%rsp)
	jmp 4f
3:	xorl %edx, %edx
	movl $VECTOR_STATE, %eax
	xrstor (%rsp)

4:	leaq -72(%rbp), %rsp
	.irp register, r10, r9, r8, rcx, rdx, rsi, rdi, rax, rbx, rbp
	popq %\register
	.endr
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbx
	.cfi_restore %rbp
	jmp *%r11
	.cfi_endproc
	.size first_call, . - first_call
	label asneeded_stubs_end
