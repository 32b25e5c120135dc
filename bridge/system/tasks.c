#include "bridge/system/tasks.h"

#include "bridge/system/stopwatch.h"
#include "core/base/arena.h"

typedef struct slot {
    sp_task task;
    json_t *risk;       // the message that began the present part of the task
    sp_stopwatch watch; // of that part
    double lingered;    // its last reading
} slot;

typedef struct task_state {
    json_t *records; // not yet delivered
    bool done;
} task_state;

typedef struct queue {
    const sp_work *work;
    sp_pool *pool;
    slot *slots;
    task_state *tasks;
    uint32_t started, delivered;
    bool stopped;
    sp_error *error;
} queue;

static double used_seconds(void) {
    return (double)sp_cpu_microseconds() / 1e6;
}

double sp_task_seconds(const sp_task *task) {
    return task->spent + used_seconds() - task->started;
}

void sp_task_limit(const sp_task *task, json_t *fallback, double seconds, uint32_t resume) {
    sp_pool_send(task->channel, json_pack("{so sf sf sf sI}", "fallback", fallback, "limit",
                                          seconds, "used", used_seconds(), "spent",
                                          sp_task_seconds(task), "resume", (json_int_t)resume));
}

void sp_task_record(const sp_task *task, json_t *record) {
    sp_pool_send(task->channel, json_pack("{so}", "record", record));
}

static bool serve(void *context, uint32_t index, void *order, int channel) {
    const sp_work *work = ((queue *)context)->work;
    sp_task *task = order;
    (void)index;
    task->channel = channel;
    task->started = used_seconds();
    work->run(work->context, task);
    return true;
}

static bool assign(queue *q, uint32_t index, sp_task task) {
    json_decref(q->slots[index].risk);
    q->slots[index] = (slot){.task = task};
    return sp_pool_give(q->pool, index, &task, q->error);
}

static void add_record(queue *q, uint32_t index, json_t *record) {
    if (q->work->receive)
        q->work->receive(q->work->context, record);
    if (!q->tasks[index].records)
        q->tasks[index].records = json_array();
    json_array_append(q->tasks[index].records, record);
}

static bool hear(void *context, uint32_t index, json_t *message) {
    queue *q = context;
    slot *s = &q->slots[index];
    if (json_object_get(message, "record")) {
        add_record(q, s->task.index, json_object_get(message, "record"));
        return true;
    }
    json_decref(s->risk);
    s->risk = json_incref(message);
    s->watch = sp_stopwatch_start(sp_pool_pid(q->pool, index),
                                  json_number_value(json_object_get(message, "used")));
    s->lingered = 0;
    return true;
}

static bool done(void *context, uint32_t index) {
    queue *q = context;
    q->tasks[q->slots[index].task.index].done = true;
    return true;
}

static bool is_late(void *context, uint32_t index) {
    slot *s = &((queue *)context)->slots[index];
    if (s->risk && sp_stopwatch_is_due(&s->watch))
        s->lingered = sp_stopwatch_read(&s->watch);
    return s->lingered > json_number_value(json_object_get(s->risk, "limit"));
}

static bool lost(void *context, uint32_t index, sp_loss loss, int signal) {
    queue *q = context;
    const slot *s = &q->slots[index];
    json_t *record = json_object_get(s->risk, "fallback");
    if (!record)
        return sp_fail(q->error, NULL, 0, "a worker process died before it began its task");
    sp_task task = s->task;
    task.resume = (uint32_t)json_integer_value(json_object_get(s->risk, "resume"));
    task.spent = json_number_value(json_object_get(s->risk, "spent")) + s->lingered;
    if (json_object_get(record, "seconds"))
        json_object_set_new(record, "seconds", json_real(s->lingered));
    q->work->explain(q->work->context, record, loss, signal);
    add_record(q, task.index, record);
    q->tasks[task.index].done = !task.resume;
    return !task.resume || assign(q, index, task);
}

static void deliver(queue *q) {
    for (; q->delivered < q->work->count && !q->stopped; q->delivered++) {
        task_state *task = &q->tasks[q->delivered];
        for (size_t i = 0; i < json_array_size(task->records) && !q->stopped; i++)
            q->stopped = !q->work->deliver(q->work->context, json_array_get(task->records, i));
        json_decref(task->records);
        task->records = NULL;
        if (!task->done)
            return;
    }
}

bool sp_work_run(const sp_work *work, sp_error *error) {
    sp_arena arena = {0};
    uint32_t size = work->jobs < work->count ? work->jobs : work->count;
    queue q = {work, .slots = SP_NEW_ARRAY(&arena, slot, size),
               .tasks = SP_NEW_ARRAY(&arena, task_state, work->count), .error = error};
    q.pool = sp_pool_new(
        &(sp_pool_plan){size, sizeof(sp_task), work->memory, &q, serve, hear, done, is_late, lost});
    bool running = true;
    while (running && !q.stopped && q.delivered < work->count) {
        for (uint32_t i = 0; running && i < size && q.started < work->count; i++)
            if (!sp_pool_is_busy(q.pool, i))
                running = assign(&q, i, (sp_task){.index = q.started++});
        running = running && sp_pool_wait(q.pool, SP_STOPWATCH_MS);
        deliver(&q);
    }
    sp_pool_free(q.pool);
    for (uint32_t i = 0; i < size; i++)
        json_decref(q.slots[i].risk);
    for (uint32_t i = 0; i < work->count; i++)
        json_decref(q.tasks[i].records);
    sp_arena_free(&arena);
    return running;
}
