package sql

import (
	"fmt"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

func TestMySQLsGeneralStateIsSortedByNumber(t *testing.T) {
	db := userdbtest.MySQL(t)
	db.Run("CREATE PROCEDURE fail(number INT) SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = number")
	c := shop(t, db, nil, `"statements": [{"sql": "CALL fail(:number)"}]`)
	for number, want := range map[int]struct {
		kind          wire.Outcome
		own, unlisted bool
	}{
		1525: {wire.OutcomeFailed, true, false}, 1267: {wire.OutcomeFailed, true, false}, 9999: {wire.OutcomeFailed, true, true},
		1114: {kind: wire.OutcomeFailed}, 1836: {kind: wire.OutcomeThrottled},
	} {
		got := c.Send(t.Context(), delivery("a", fmt.Sprintf(`{"number": %d}`, number)))
		if expect(t, got, want.kind, fmt.Sprint(number)); got.TaskOnly != want.own || got.Unlisted != want.unlisted {
			t.Errorf("%d: got %+v", number, got)
		}
	}
}

func TestATextThatAMySQLColumnCannotCompareIsOneTasksFault(t *testing.T) {
	db := userdbtest.MySQL(t)
	db.Run("CREATE TABLE names (name VARCHAR(20) CHARACTER SET latin1, seen INT)", "INSERT INTO names VALUES ('ann', 0)")
	c := shop(t, db, nil, `"statements": [{"sql": "UPDATE names SET seen = 1 WHERE name = :name"}]`)
	got := c.Send(t.Context(), delivery("a", `{"name": "李娜"}`))
	expect(t, got, wire.OutcomeFailed, "1267")
	expectOwnFailure(t, got)
	expect(t, c.Send(t.Context(), delivery("b", `{"name": "ann"}`)), wire.OutcomeAccepted, "")
}

func TestAnUnlistedErrorIsOneTasksAndAMissingColumnIsTheTargets(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		if got := shop(t, db, nil, `"statements": [{"sql": "UPDATE orders SET nothing = :id"}]`).Send(t.Context(),
			delivery("a", first)); got.TaskOnly {
			t.Errorf("got %+v", got)
		}
		db.Run("DROP TABLE orders", "DROP TABLE stock")
		db.Run(db.Pick("CREATE PROCEDURE fail() LANGUAGE plpgsql AS 'BEGIN RAISE SQLSTATE ''U0001''; END'",
			"CREATE PROCEDURE fail() SIGNAL SQLSTATE 'U0001'", "SELECT 1"))
		statement := db.Pick("CALL fail()", "CALL fail()", "UPDATE orders SET status = json(status)")
		got := shop(t, db, nil, `"statements": [{"sql": "`+statement+`"}]`).Send(t.Context(), delivery("a", first))
		if expectOwnFailure(t, got); !got.Unlisted {
			t.Errorf("got %+v", got)
		}
	})
}
