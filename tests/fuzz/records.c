#include "fuzz.h"

#include "check/audit.h"
#include "packages/owners.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Bytes text = fuzz_bytes(&arena, data, size);
    Error error = {.arena = &arena};
    Package package = {0};
    if (conda_parse_record(&arena, text, &package, &error))
        REQUIRE(package.name);
    PUSH(&arena, &package.depends, text.data);
    EACH (dependency, package.depends) {
        Spec spec = spec_parse(&arena, *dependency);
        const char *floor = spec_floor(&arena, spec);
        /* The floor becomes a word of a rule. */
        REQUIRE(!floor || (text_is_digit(*floor) && !floor[strspn(floor, "0123456789.")]));
        spec_pinned_version(spec);
    }

    error = (Error){.arena = &arena};
    Baseline baseline = {0};
    if (baseline_parse(&arena, text, &baseline, &error) && baseline.len) {
        const KnownFinding *known = &baseline.at[0];
        Findings findings = {0};
        PUSH(&arena, &findings,
             (Finding){known->file, known->fault, .warning = known->warning,
                       .library = known->about, .symbols = known->symbols});
        REQUIRE(baseline_apply(&arena, baseline, strings_of(&arena, "."), (Strings){0},
                               &findings) == 1);
    }
    arena_free(&arena);
    return 0;
}
