// A worker that hangs, grows or dies costs one record, and the order of the rest stays the same.
#include "tests/support/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/system/tasks.h"

enum { MEMORY_LIMIT = 32 << 20 };

// A task is a word, and each letter a part: Hang, be Busy for ever, Grow, Die, be Slow, send a
// Large record, or end.
typedef struct script {
    const char *const *tasks;
    char heard[256];
    size_t wanted; // letters, after which to stop; or 0
    int gate[2];
} script;

static void misbehave(char letter) {
    if (letter == 'G') {
        volatile char *hoard = malloc(2 * MEMORY_LIMIT);
        for (size_t i = 0; hoard && i < 2 * MEMORY_LIMIT; i += 1024)
            hoard[i] = 1;
        pause();
        free((void *)hoard);
    }
    if (letter == 'H')
        pause();
    for (volatile bool spins = letter == 'B'; spins;) {
    }
    if (letter == 'D')
        raise(SIGKILL);
    if (letter == 'S')
        usleep(100000);
}

static void run(void *context, sp_task *task) {
    const char *parts = ((script *)context)->tasks[task->index];
    for (uint32_t i = task->resume; parts[i]; i++) {
        sp_task_limit(task, json_object(), strchr("HB", parts[i]) ? 0.05 : 100, i + 1);
        misbehave(parts[i]);
        json_t *padding = json_sprintf("%*s", parts[i] == 'L' ? 1 << 20 : 0, "");
        sp_task_record(task, json_pack("{si so}", "letter", parts[i], "padding", padding));
    }
}

static void explain(void *context, json_t *record, sp_loss loss, int signal) {
    (void)context;
    assert_int_equal(signal, SIGKILL);
    json_object_set_new(record, "letter", json_integer("TMC"[loss]));
}

static bool deliver(void *context, json_t *record) {
    script *s = context;
    s->heard[strlen(s->heard)] = (char)json_integer_value(json_object_get(record, "letter"));
    return strlen(s->heard) != s->wanted;
}

static void assert_heard(script s, uint32_t count, uint32_t jobs, const char *expected) {
    sp_error error;
    assert_true(sp_work_run(&(sp_work){count, jobs, MEMORY_LIMIT, &s, run, explain, deliver, NULL},
                            &error));
    assert_string_equal(s.heard, expected);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void order_does_not_depend_on_jobs(void **state) {
    (void)state;
    static const char *const tasks[] = {"Sa", "bL", "", "c", "Sd", "e"};
    for (uint32_t jobs = 1; jobs <= 8; jobs *= 2)
        assert_heard((script){.tasks = tasks}, SP_COUNT_OF(tasks), jobs, "SabLcSde");
}

static void each_loss_costs_one_record(void **state) {
    (void)state;
    static const char *const tasks[] = {"aHb", "Gc", "dDD", "Be"};
    for (uint32_t jobs = 1; jobs <= 3; jobs += 2)
        assert_heard((script){.tasks = tasks}, SP_COUNT_OF(tasks), jobs, "aTbMcdCCTe");
}

static void stopping_early_leaves_no_worker(void **state) {
    (void)state;
    static const char *const tasks[] = {"ab", "SSSS", "SSSS"};
    assert_heard((script){.tasks = tasks, .wanted = 1}, SP_COUNT_OF(tasks), 3, "a");
}

// The first task ends only once the second's record has been received.
static void wait_for_second(void *context, sp_task *task) {
    const script *s = context;
    sp_task_limit(task, json_object(), 100, 0);
    char letter = 'b';
    if (!task->index && read(s->gate[0], &letter, 1) != 1)
        return;
    sp_task_record(task, json_pack("{si}", "letter", letter));
}

static void open_gate(void *context, json_t *record) {
    deliver(context, record);
    assert_int_equal(write(((script *)context)->gate[1], "a", 1), 1);
}

static void records_are_received_ahead_of_their_turn(void **state) {
    (void)state;
    script s = {0};
    sp_error error;
    assert_int_equal(pipe(s.gate), 0);
    assert_true(sp_work_run(
        &(sp_work){2, 2, MEMORY_LIMIT, &s, wait_for_second, explain, deliver, open_gate}, &error));
    assert_string_equal(s.heard, "baab");
    close(s.gate[0]);
    close(s.gate[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_does_not_depend_on_jobs),
        cmocka_unit_test(each_loss_costs_one_record),
        cmocka_unit_test(records_are_received_ahead_of_their_turn),
        cmocka_unit_test(stopping_early_leaves_no_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
