/* Today's tables and views, and bringing an older store up to them. */
#ifndef SB_STORE_SCHEMA_H
#define SB_STORE_SCHEMA_H

#include "store/store.h"

enum { SB_STORE_FORMAT = 2 };

bool sb_is_schema_current(sb_store *store, bool *is_current, sb_error *error);
/* Creates the schema in an empty store, or upgrades it, within the caller's transaction. */
bool sb_update_schema(sb_store *store, sb_error *error);

#endif
