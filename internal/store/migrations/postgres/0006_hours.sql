-- +goose Up

-- Each positive account of the ledger has a roll-up, under its number plus 2^40: a row for each hour, under the hour's first minute.
INSERT INTO ledger (target, minute, measure, tasks, peak)
SELECT target + 1099511627776, minute - (minute % 60 + 60) % 60, measure, sum(tasks), max(peak) FROM (
    SELECT target, minute, measure, tasks, peak FROM ledger UNION ALL
    SELECT target, minute, measure, tasks, peak FROM ledger_deltas) AS cells
WHERE target > 0 GROUP BY 1, 2, 3;
