/* Writes runs and results to the store. */
#ifndef SB_STORE_RECORD_H
#define SB_STORE_RECORD_H

#include "cli/command.h"
#include "plugins/runner.h"
#include "store/store.h"

typedef struct sb_shard {
    uint32_t index;
    uint32_t count;
} sb_shard;

typedef struct sb_run_facts {
    const sb_arguments *arguments; /* of a command that takes --label and --commit */
    const sb_config *config;
    const sb_settings *settings;
    const char *plan_digest;    /* NULL if the run cannot be resumed */
    sb_shard shard;             /* zero if it has no shards */
    const char *plugins_digest; /* NULL if plan_digest is */
} sb_run_facts;

/* --commit, or else git's HEAD with "-dirty" after it if files have changed, or else NULL. */
const char *sb_describe_commit(const sb_arguments *arguments);

/* Adds the command line, the host and the git commit by itself. */
bool sb_record_run(sb_store *store, const sb_run_facts *facts, int64_t *run_id, sb_error *error);
/* The latest run of the same work at the same commit, or 0. */
bool sb_find_run_to_resume(sb_store *store, const sb_run_facts *facts, int64_t *run_id,
                           sb_error *error);
bool sb_record_finish(sb_store *store, int64_t run_id, sb_error *error);

/* Each of these gives the existing row's id if there is one. */
bool sb_record_device(sb_store *store, int64_t run_id, const sb_known_backend *backend,
                      const sb_roof *roof, int64_t *device_id, sb_error *error);
bool sb_record_kernel(sb_store *store, int64_t device_id, const sb_known_kernel *kernel,
                      int64_t *kernel_id, sb_error *error);
bool sb_record_case(sb_store *store, const sb_case *subject, int64_t *case_id, sb_error *error);

/* Within the caller's transaction. A result that the run already has stays as it is. */
bool sb_record_measurement(sb_store *store, int64_t run_id, int64_t kernel_id, int64_t case_id,
                           const sb_result *result, sb_error *error);
/* One transaction. */
bool sb_record_result(sb_store *store, int64_t run_id, int64_t kernel_id, const sb_case *subject,
                      const sb_result *result, sb_error *error);
/* SB_OUTCOME_COUNT if the run has no such result. */
bool sb_find_outcome(sb_store *store, int64_t run_id, const char *kernel, const sb_case *subject,
                     sb_outcome *outcome, sb_error *error);

#endif
