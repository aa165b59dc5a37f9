#include "fuzz.h"

#include "judge/judge.h"
#include "rules/rules.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {.arena = &arena};
    Rules *rules = judge_default_rules(&arena);
    bool parsed = rules_add_text(rules, "input", fuzz_bytes(&arena, data, size), &error);
    REQUIRE(parsed == (error.message == NULL));
    if (parsed) {
        RuleSet set = rules_select(&arena, rules, "/opt/lib/.libs/libmpi.so.40.1T", "libmpi.so.40");
        rules_name_probe(&arena, rules, "/b/a/t-1");
        rules_naming(&set, ~0U, library_names(&arena, "libcudart-1.2.so.13"));
    }
    arena_free(&arena);
    return 0;
}
