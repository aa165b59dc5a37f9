/*
 *   1. Link with the hoist. If the result is shown to be the same program, that is all.
 *   2. Otherwise link as written, and find in that output the libraries that can go.
 *   3. Link without them, and compare the two outputs. If they differ, try one library at a time.
 *
 * No output is set aside: the attempt that counts is run last, again if need be. That also keeps
 * map files and the like in step with the output.
 */
#include "wrap/attempts.h"

#include "host/environment.h"
#include "host/file.h"
#include "host/process.h"
#include "link/depfile.h"
#include "link/mapfile.h"
#include "rewrite/proof.h"

#include <sys/wait.h>
#include <unistd.h>

static bool run(Attempts *attempts, const Call *call, Edits edits, bool capture) {
    Record *record = &attempts->plan->call->record;
    if (record->links++)
        record->repeat_time = process_cpu_time(true);
    attempts->outcome =
        supervisor_run(attempts->supervisor, call->tool.path, call_argv(call, edits), capture);
    attempts->is_read = false;
    return attempts->outcome.status == 0;
}

/* A crash may be our flags' doing. A link that somebody has stopped must stay stopped. */
static bool is_stopped(Attempts *attempts) {
    int status = attempts->outcome.status;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return supervisor_interrupt(attempts->supervisor) ||
           (number && number != SIGSEGV && number != SIGABRT && number != SIGBUS &&
            number != SIGILL);
}

/* Links with `edits` and those that every attempt has. `helpers` change nothing in the output. */
static bool attempt(Attempts *attempts, Edits edits, Edits helpers) {
    const Plan *plan = attempts->plan;
    const Call *call = plan->call;
    Arena *arena = call->arena;
    attempts->edits = edits_join(arena, edits_join(arena, edits, plan->fixed), plan->rpaths);
    bool may_repeat =
        attempts->edits.len || plan->may_drop || plan->adds_rpaths || call->command != call->given;
    return run(attempts, call, edits_join(arena, attempts->edits, helpers),
               may_repeat && call->command->repeatable);
}

/* Only a link with archives needs a map, and only one that writes none itself can be given ours. */
static bool wants_map(const Plan *plan) {
    EACH (item, plan->call->command->line.items)
        if (item->role == ROLE_MAP)
            return false;
    return plan->may_drop && plan->code->archive_definers.len;
}

static bool attempt_with_map(Attempts *attempts, Edits edits) {
    Arena *arena = attempts->plan->call->arena;
    /* lld will not write a map to a file in memory. Signals are held, so this one is removed. */
    const char *map =
        wants_map(attempts->plan) ? file_temporary(arena, environment_temporary_dir()) : NULL;
    attempts->output->result.members = NULL;
    if (!map)
        return attempt(attempts, edits, (Edits){0});
    Edit helper = {EDIT_LINKER_LAST, .text = text_format(arena, "-Map=%s", map)};
    bool linked = attempt(attempts, edits, (Edits){&helper, 1, 1});
    if (linked)
        attempts->output->result.members = mapfile_members(arena, map);
    unlink(map);
    const Capture *messages = &attempts->outcome.messages;
    if (!linked && (capture_mentions(messages, map) || capture_mentions(messages, "map file")))
        return attempt(attempts, edits, (Edits){0});
    return linked;
}

static const LinkResult *read_output(Attempts *attempts, bool thorough) {
    output_read(attempts->output, thorough);
    attempts->is_read = true;
    return attempts->output->result.closure ? &attempts->output->result : NULL;
}

/* Returns what is in doubt, or NULL if the hoisted link stands. */
static const char *try_hoisted(Attempts *attempts) {
    const Plan *plan = attempts->plan;
    Arena *arena = plan->call->arena;
    const char *list = command_value(arena, plan->call->command, ROLE_DEPENDENCY_FILE);
    Edits helpers = {0};
    if (!list && (list = file_in_memory(arena, "", false)))
        PUSH(arena, &helpers,
             (Edit){EDIT_LINKER_LAST, .text = text_format(arena, "--dependency-file=%s", list)});
    if (!attempt(attempts, plan->hoist.edits, helpers))
        return capture_mentions(&attempts->outcome.messages, "dependency-file")
                   ? "this linker cannot list its inputs"
                   : "the link failed";
    if (list)
        output_learn_inputs(attempts->output, depfile_read(arena, list));
    const LinkResult *hoisted = read_output(attempts, true);
    if (hoisted)
        return proof_doubt(hoisted, &plan->hoist);
    const Binary *binary = attempts->output->binary;
    return binary && binary->kind != BINARY_NOT_ELF ? "the output is not a dynamic ELF file" : NULL;
}

/* Returns why the libraries cannot go in this way, or NULL. */
static const char *try_without(Attempts *attempts, const LinkResult *written, Edits edits) {
    if (!attempt_with_map(attempts, edits))
        return "the link fails without it";
    const LinkResult *relinked = read_output(attempts, false);
    return relinked ? drop_difference(written, &attempts->plan->hoist, relinked)
                    : "the output is not a dynamic ELF file without it";
}

/* Returns the edits that held, after `accepted`. The last attempt is one with just those. */
static Edits drop_one_at_a_time(Attempts *attempts, const LinkResult *before, Edits accepted) {
    bool current = false;
    EACH (drop, attempts->drops) {
        if (!drop->edits.len || is_stopped(attempts))
            continue;
        Edits edits = edits_join(attempts->plan->call->arena, accepted, drop->edits);
        drop->obstacle = try_without(attempts, before, edits);
        drop->refused = drop->obstacle;
        current = !drop->refused;
        accepted = current ? edits : accepted;
    }
    if (!current && !is_stopped(attempts))
        attempt_with_map(attempts, accepted);
    return accepted;
}

/* The same, starting from the present output. */
static Edits drop_round(Attempts *attempts, Edits accepted, Drops earlier) {
    LinkResult before = attempts->output->result;
    attempts->drops = drop_plan(&before, &attempts->plan->hoist, accepted, earlier);
    Edits all = accepted;
    Drop *last = NULL;
    EACH (drop, attempts->drops) {
        all = edits_join(attempts->plan->call->arena, all, drop->edits);
        last = drop->edits.len ? drop : last;
    }
    const char *obstacle = last ? try_without(attempts, &before, all) : NULL;
    if (!obstacle)
        return all;
    /* With one library, that trial was the only one that there is. */
    if (accepted.len + last->edits.len == all.len)
        *last = (Drop){last->library, obstacle, .refused = true};
    return drop_one_at_a_time(attempts, &before, accepted);
}

static size_t count_refused(Drops drops) {
    size_t count = 0;
    EACH (drop, drops)
        count += drop->refused;
    return count;
}

/*
 * Archive members may leave with a library, and with them the only use of another. And a library
 * that turns out to stay may do the job for which another was kept.
 */
static void drop_from_written(Attempts *attempts) {
    Edits accepted = {0};
    Drops earlier = {0};
    while (attempts->outcome.status == 0 && read_output(attempts, true)) {
        size_t known = accepted.len;
        accepted = drop_round(attempts, accepted, earlier);
        if (accepted.len == known && count_refused(attempts->drops) == count_refused(earlier))
            return;
        earlier = accepted.len == known ? attempts->drops : (Drops){0};
    }
}

/* Our repairs have failed, so the line decides. If it fails too, they gave the better message. */
static void fall_back(Attempts *attempts) {
    Call *call = attempts->plan->call;
    if (!call->command->repeatable || (!attempts->edits.len && call->command == call->given))
        return;
    Outcome repaired = attempts->outcome;
    Call plain = call_as_given(call);
    if (run(attempts, &plain, (Edits){0}, true)) {
        plain.record = call->record;
        *call = plain;
        attempts->edits = (Edits){0};
        attempts->plan = plan_link(call);
        attempts->output->plan = attempts->plan;
        attempts->output->result = (LinkResult){.command = call->command};
        call_note(call, "linked as given, because the repaired link failed");
    } else if (!is_stopped(attempts)) {
        attempts->outcome = repaired;
    }
}

/* Returns false if the link failed, or only worked with no repair at all. */
static bool settle(Attempts *attempts) {
    Plan *plan = attempts->plan;
    if (plan->hoist.edits.len) {
        const char *doubt = try_hoisted(attempts);
        if (!doubt || is_stopped(attempts))
            return !doubt;
        call_note(plan->call, "linked again as written, because with --as-needed ahead %s", doubt);
    }
    /* A first link is exactly the line as written, which `drop` alone may leave it. */
    bool first = !plan->call->record.links;
    if (!(first ? attempt(attempts, (Edits){0}, (Edits){0})
                : attempt_with_map(attempts, (Edits){0}))) {
        if (!is_stopped(attempts))
            fall_back(attempts);
        return false;
    }
    if (plan->may_drop)
        drop_from_written(attempts);
    return attempts->outcome.status == 0;
}

static bool same_texts(Edits a, Edits b) {
    for (size_t i = 0; i < a.len && a.len == b.len; i++)
        if (!text_equal(a.at[i].text, b.at[i].text))
            return false;
    return a.len == b.len;
}

/* Returns whether the guess at which libraries are needed led to other run paths. */
static bool correct_rpaths(Attempts *attempts) {
    Plan *plan = attempts->plan;
    if (!plan->adds_rpaths || !plan->call->command->repeatable)
        return false;
    const LinkResult *result =
        attempts->is_read ? &attempts->output->result : read_output(attempts, false);
    if (!result || !result->closure)
        return false;
    InputList needed = {0};
    EACH (input, result->inputs->all)
        if (input->item && input->policy.rpath_rule && result_position(result, input) != SIZE_MAX)
            PUSH(plan->call->arena, &needed, input);
    Edits guessed = plan->rpaths;
    plan->rpaths = plan_rpaths(plan, needed);
    return !same_texts(guessed, plan->rpaths);
}

void attempts_run(Attempts *attempts) {
    if (settle(attempts) && correct_rpaths(attempts)) {
        call_note(attempts->plan->call,
                  "linked again, with run paths for the libraries that are needed");
        settle(attempts);
    }
}
