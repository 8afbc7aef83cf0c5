package scan

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
)

// sortedSet returns a sorted copy of a list, without repeats.
func sortedSet(list []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// keepLast returns the last n members of a list, or all if it has fewer.
func keepLast[T any](list []T, n int) []T {
	if len(list) <= n {
		return list
	}
	return list[len(list)-n:]
}

// without returns a copy of a list that lacks the unwanted members.
func without(list, unwanted []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(list), func(member int64) bool { return slices.Contains(unwanted, member) })
}

func seqsOf(tasks []*task.Record) []int64 {
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = t.Seq
	}
	return seqs
}
