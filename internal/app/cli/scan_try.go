package cli

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// tryScan shows a dry run of the scan in a file or, without a path, of a saved one.
func (a *app) tryScan(ctx context.Context, name, path string, trial wire.ScanTrial) (err error) {
	var result wire.ScanTrialResult
	if path == "" {
		result, err = a.trySaved(ctx, name, trial)
	} else {
		result, err = a.tryFile(ctx, name, path, trial)
	}
	if err != nil {
		return err
	}
	if err := a.print(result, trialText(result, a.zone)); err != nil {
		return err
	}
	a.notef("This was a dry run: nothing was stored or sent, and no model was asked.")
	if result.Coverage == wire.CoverageNone {
		return errors.New("nothing could be read" + prefixed(": ", result.StoppedBecause))
	}
	return nil
}

func (a *app) trySaved(ctx context.Context, name string, trial wire.ScanTrial) (result wire.ScanTrialResult, err error) {
	saved, err := a.client().Definition(ctx, wire.KindScan, name)
	if err != nil {
		return result, err
	}
	trial.Document, err = json.Marshal(ownFields(saved), json.Deterministic(true))
	if err != nil {
		return result, err
	}
	return a.client().TryScan(ctx, trial)
}

func (a *app) tryFile(ctx context.Context, name, path string, trial wire.ScanTrial) (result wire.ScanTrialResult, err error) {
	set, err := interruptible(ctx, func() (*manifest.Set, error) { return a.loadManifest(path) })
	if err != nil {
		return result, err
	}
	documents := set.Documents()
	index, err := pickScan(documents, name)
	if err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	if len(documents) > 1 {
		a.notef("Only the scan and its schedule's zone are taken from the file. What it refers to is used as it was last saved.")
	}
	trial.Document = documents[index]
	trial.ScheduleZones = scheduleZones(documents, documents[index])
	result, err = a.client().TryScan(ctx, trial)
	if p, ok := errors.AsType[*wire.Problem](err); ok {
		// Locate knows the fields of an apply.
		for i, fault := range p.Errors {
			if rest, ok := strings.CutPrefix(fault.Field, "document"); ok {
				p.Errors[i].Field = fmt.Sprintf("documents[%d]%s", index, rest)
			}
		}
	}
	return result, set.Locate(err)
}

// scheduleZones lists the zones of those documents that are schedules of a scan.
func scheduleZones(documents []stdjson.RawMessage, scan stdjson.RawMessage) (zones []string) {
	name := fieldsOf[wire.Header](wire.Definition{Document: scan}).Name
	for _, document := range documents {
		d := wire.Definition{Document: document}
		s := fieldsOf[schedule.Spec](d)
		if fieldsOf[wire.Header](d).Kind == wire.KindSchedule && s.Scan == name && s.Zone != "" {
			zones = append(zones, s.Zone)
		}
	}
	return zones
}

// pickScan finds the scan of that name or, without a name, the only one.
func pickScan(documents []stdjson.RawMessage, name string) (index int, err error) {
	var names []string
	for i, document := range documents {
		header := fieldsOf[wire.Header](wire.Definition{Document: document})
		if header.Kind == wire.KindScan && (name == "" || header.Name == name) {
			index = i
			names = append(names, header.Name)
		}
	}
	switch {
	case len(names) == 0:
		return 0, fmt.Errorf("it has no definition with kind: Scan%s", prefixed(" and name: ", name))
	case len(names) > 1:
		return 0, fmt.Errorf("it has %d scans; name one: %s", len(names), problem.Choices(names))
	}
	return index, nil
}
