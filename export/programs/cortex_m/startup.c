/* All that a Cortex-M needs to start a newlib program that a debugger or QEMU has loaded into RAM at address 0.
 * Link with --specs=rdimon.specs -Wl,--section-start=.vectors=0. Firmware has start-up code of its own. */
#include <stdint.h>
#include <stdlib.h>

#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xE000ED88)
#define FULL_ACCESS_TO_FPU (0xFu << 20)
#define EXIT_ON_FAULT 99

void _start(void);

/* Newlib moves to a stack of its own. */
static uint64_t first_stack[32];

static void reset(void)
{
    COPROCESSOR_ACCESS |= FULL_ACCESS_TO_FPU;
    __asm__ volatile("dsb\n\tisb");
    _start();
}

static void fault(void) { _Exit(EXIT_ON_FAULT); }

__attribute__((section(".vectors"), used)) static const struct {
    uint64_t *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {first_stack + sizeof first_stack / sizeof *first_stack, reset, fault, fault};
