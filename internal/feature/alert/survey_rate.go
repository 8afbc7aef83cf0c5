package alert

import (
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/wire"
)

func (v *survey) readRateQueues() (map[int64]dispatch.RateQueue, error) {
	backlogs, err := v.targetBacklogs()
	if err != nil {
		return nil, err
	}
	queues := map[int64]dispatch.RateQueue{}
	for _, a := range v.everyTarget() {
		if a.target.Rate.Count == 0 || backlogs[a.id].Tasks == 0 {
			continue
		}
		state, err := v.state(a)
		if err != nil {
			return nil, err
		}
		queue, err := dispatch.ReadRateQueue(v.tx, a.target, state, backlogs[a.id].Tasks)
		if err != nil {
			return nil, err
		}
		if queue.Tasks > 0 {
			queues[a.id] = queue
		}
	}
	return queues, nil
}

// waitingForRate counts the part of an account's backlog that only a target's own rate holds back.
func (v *survey) waitingForRate(a account) (int64, error) {
	queues, err := v.rateQueues()
	if err != nil {
		return 0, err
	}
	if a.target != nil {
		return queues[a.id].Tasks, nil
	}
	backlogs, err := v.targetBacklogs()
	if err != nil {
		return 0, err
	}
	var total int64
	for id := range queues {
		tasks, err := task.CountNotRetrying(v.tx, id, a.id, backlogs[id].Tasks)
		if err != nil {
			return 0, err
		}
		total += tasks
	}
	return total, nil
}

// expiring counts a target's tasks that will expire before their turn.
func (v *survey) expiring(a account) (int64, error) {
	queues, err := v.rateQueues()
	if err != nil {
		return 0, err
	}
	return queues[a.id].Expiring(v.tx)
}

// growing reports whether a target's backlog is over the threshold, and its rate will never work it off as things stand.
func (v *survey) growing(r *rule, a account, backlog int64) (bool, error) {
	if a.target == nil || a.target.Rate.Count == 0 || float64(backlog) <= r.threshold {
		return false, nil
	}
	return task.OutrunsRate(v.tx, a.target)
}

// belowRate reports whether a target that is ready leaves some of its rate unused, while tasks that have not failed wait.
func (v *survey) belowRate(a account, state wire.TargetState, backlog int64) (bool, error) {
	if a.target == nil || a.target.Rate.Count == 0 || state != wire.TargetReady {
		return false, nil
	}
	queues, err := v.rateQueues()
	if err != nil || queues[a.id].Tasks > 0 {
		return false, err
	}
	unfailed, err := task.CountNotRetrying(v.tx, a.id, 0, backlog)
	if err != nil {
		return false, err
	}
	underWay, err := v.underWay(a)
	return unfailed > underWay, err
}
