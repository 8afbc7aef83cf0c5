package postgres

import (
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// These are SQLSTATE codes.
const (
	deadlockDetected    = "40P01"
	readOnlyTransaction = "25006"
	uniqueViolation     = "23505"
)

// errorCode returns the SQLSTATE of an error from the server. It is empty for any other error, and for nil.
func errorCode(err error) string {
	if serverErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return serverErr.Code
	}
	return ""
}

// isReadOnly reports whether a write has reached a standby, or a primary that has been demoted.
func isReadOnly(err error) bool { return errorCode(err) == readOnlyTransaction }

// isServerTrouble reports an error that is about the server and not the statement. Its classes are: connection,
// transaction state (such as read-only), rollback, resources, operator intervention, and system.
func isServerTrouble(err error) bool {
	code := errorCode(err)
	class := code[:min(2, len(code))]
	return slices.Contains([]string{"08", "25", "40", "53", "57", "58"}, class)
}
