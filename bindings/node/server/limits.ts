// The limits that no option changes. docs/server.md lists them.

/** Of a message from a client that has not logged in. */
export const MAX_LOGIN_BYTES = 10_000;
/** Of any later message, and of a JSON request. */
export const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
export const MAX_POSTED_BYTES = 64 * 2 ** 20;
/** Of all the HTTP requests that wait for their answers. */
export const MAX_HELD_BODY_BYTES = 256 * 2 ** 20;
export const MAX_HEADER_BYTES = 16 * 2 ** 10;
/** To log in, or to send a request's headers. */
export const LOGIN_MS = 10_000;
/** To send a whole HTTP request. */
export const REQUEST_MS = 120_000;
/** Between statements, for a connection that is in a transaction and so may hold cursors. */
export const IDLE_IN_TRANSACTION_MS = 600_000;
/** PostgreSQL's own. */
export const MAX_NAME_BYTES = 63;
export const MAX_RESULT_COLUMNS = 1664;

// Of one connection.
export const MAX_PREPARED_STATEMENTS = 10_000;
export const MAX_PREPARED_CHARACTERS = 32 * 2 ** 20;
export const MAX_PORTALS = 64;
export const MAX_SAVEPOINTS = 1000;
export const MAX_SETTINGS = 200;
export const MAX_SETTING_LENGTH = 4096;

export const CATALOG_QUERY_MS = 5000;
export const MAX_CATALOG_RESULT_BYTES = 32 * 2 ** 20;
