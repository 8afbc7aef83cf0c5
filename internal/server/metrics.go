package server

import (
	"context"
	"net/http"

	"github.com/duly-scheduler/duly/internal/metrics"
	"github.com/duly-scheduler/duly/internal/monitor"
	"github.com/duly-scheduler/duly/wire"
)

func (s *Server) metrics(watching monitor.Monitor) func(http.ResponseWriter, *http.Request, string) {
	return metrics.New(metrics.Config{
		DB: s.db, Tasks: s.tasks, Targets: watching.Targets, Scans: s.scans.Freshness, Node: s.member.Name, Log: s.config.Log,
		Alerts: func(ctx context.Context, namespace string) ([]wire.Firing, error) {
			status, err := watching.Status(ctx, namespace)
			return status.Alerts, err
		},
	}).Serve
}
