package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// mostReadings bounds the ways in which a file's first rows are read, to find the import that it is.
const mostReadings = 6

// recall is the way to read the sheet of an import: what the user says now, and otherwise as it was read last time.
func (o Options) recall(last wire.ImportReading) wire.ImportReading {
	reading := wire.ImportReading{
		Columns: map[string]string{}, Key: last.Key,
		DateOrder: cmp.Or(string(o.DateOrder), last.DateOrder), Midnight: cmp.Or(string(o.Midnight), last.Midnight),
	}
	maps.Copy(reading.Columns, last.Columns)
	maps.Copy(reading.Columns, o.Headers)
	if reading.Columns["id"] != "" {
		reading.Key = ""
	}
	switch {
	case o.Zone != nil && !o.ZoneIsSuggested:
		reading.Zone = o.Zone.String()
	case last.Zone != "" || last.DefaultZone != "":
		reading.Zone, reading.DefaultZone = last.Zone, last.DefaultZone
	case o.Zone != nil:
		reading.Zone = o.Zone.String()
	case o.DefaultZone != nil:
		reading.DefaultZone = o.DefaultZone.String()
	}
	return reading
}

// asSaid is the way to read a new sheet.
func (o Options) asSaid() wire.ImportReading { return o.recall(wire.ImportReading{}) }

func sameReading(a, b wire.ImportReading) bool {
	sameZones := a.Zone == b.Zone && a.DefaultZone == b.DefaultZone
	return sameZones && a.Key == b.Key && a.DateOrder == b.DateOrder && a.Midnight == b.Midnight && maps.Equal(a.Columns, b.Columns)
}

// readingOf is the way to read the sheet of an import, or a new sheet if there is none of that name.
func (j *job[T]) readingOf(name string) wire.ImportReading {
	for _, one := range j.imports {
		if one.Name == name {
			return j.options.recall(one.Reading)
		}
	}
	return j.options.asSaid()
}

func (j *job[T]) listImports() error {
	list := func(ctx context.Context, page wire.Page) (wire.List[wire.Import], error) {
		return j.api.Imports(ctx, wire.ImportQuery{Kind: j.name()}, page)
	}
	for one, err := range client.All(j.ctx, list) {
		if err != nil {
			return err
		}
		j.imports = append(j.imports, one)
	}
	return nil
}

// likelyReadings lists the distinct ways in which the imports are read, the likeliest first.
func (j *job[T]) likelyReadings() (readings []wire.ImportReading) {
	file := newClues(j.options)
	rank := func(one wire.Import) int {
		switch {
		case sameReading(j.options.recall(one.Reading), j.options.asSaid()):
			return 0
		case file.isNamedLike(one.Name):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(j.imports, func(a, b wire.Import) int {
		return cmp.Or(rank(a)-rank(b), b.ImportedAt.Compare(a.ImportedAt.Time))
	})
	for _, one := range j.imports {
		reading := j.options.recall(one.Reading)
		listed := slices.ContainsFunc(readings, func(other wire.ImportReading) bool { return sameReading(other, reading) })
		if !listed && len(readings) < mostReadings {
			readings = append(readings, reading)
		}
	}
	return readings
}

// guessReading opens the table as the import that the file seems to be was read. Check corrects a wrong guess.
func (j *job[T]) guessReading() error {
	if slices.ContainsFunc(j.imports, func(one wire.Import) bool { return one.Name == j.options.Name }) {
		return j.readAs(j.readingOf(j.options.Name))
	}
	readings := j.likelyReadings()
	if slices.ContainsFunc(readings, func(reading wire.ImportReading) bool { return !sameReading(reading, j.options.asSaid()) }) {
		for _, reading := range readings {
			if j.openTable(reading) == nil && j.meetsImportReadSo() {
				return nil
			}
		}
	}
	file := newClues(j.options)
	for _, one := range j.imports { // every row may have been edited
		if file.isNamedLike(one.Name) {
			return j.readAs(j.readingOf(one.Name))
		}
	}
	return j.readAs(j.options.asSaid())
}

// meetsImportReadSo reports whether one of the file's first rows belongs to an import that is read as the table now is.
// It leaves errors for the check, which meets them too.
func (j *job[T]) meetsImportReadSo() bool {
	seen := map[string]bool{}
	var first batch[T]
	for e, err := range j.entries(nil) {
		if err != nil || e.row == batchRows || first.weight >= batchWeight {
			break
		}
		if e.isSent() && !seen[e.id] {
			seen[e.id] = true
			first.entries = append(first.entries, e)
			first.weight += e.weight
		}
	}
	if len(first.entries) == 0 || j.ask(j.ctx, &first) != nil {
		return false
	}
	isReadSo := func(name string) bool { return name != "" && sameReading(j.readingOf(name), j.reading) }
	var like []int64
	for _, e := range first.entries {
		stored := e.check.Stored
		if stored != nil && e.resemblance() == alike && isReadSo(stored.Import) {
			return true
		}
		if stored == nil && (e.derived || e.keyed) {
			like = append(like, e.likeness.What)
		}
	}
	if len(like) == 0 {
		return false
	}
	for row, err := range j.search(wire.RowSearch{Like: like}) { // those may be stored under other ids
		if err != nil || isReadSo(row.Import) {
			return err == nil
		}
	}
	return false
}

// readAs opens the table. If the sheet no longer has the headers that it had, its columns are found anew.
func (j *job[T]) readAs(reading wire.ImportReading) error {
	err := j.openTable(reading)
	if err != nil && !maps.Equal(reading.Columns, j.options.Headers) {
		reading.Columns = j.options.Headers
		return j.openTable(reading)
	}
	return err
}

func (j *job[T]) openTable(reading wire.ImportReading) (err error) {
	options := j.options.Options
	options.Headers = reading.Columns
	options.DateOrder = sheet.DateOrder(reading.DateOrder)
	options.Midnight = sheet.Midnight(reading.Midnight)
	options.Zone, err = zoneOrNil(reading.Zone)
	if err != nil {
		return err
	}
	options.DefaultZone, err = zoneOrNil(reading.DefaultZone)
	if err != nil {
		return err
	}
	shape, tableOptions := withoutDisowned(j.shape, options)
	table, err := j.file.Open(j.ctx, shape, tableOptions)
	if err != nil {
		return err
	}
	j.table, j.reading = table, reading
	j.readBy(rowRules{Options: options, key: reading.Key, formerDefault: reading.DefaultZone != j.options.asSaid().DefaultZone})
	return nil
}

func zoneOrNil(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil
	}
	return timeparse.Zone(name)
}

// rowRules are what a kind needs of a reading.
type rowRules struct {
	sheet.Options
	// key is the header of the file's own column that gives the ids, if any.
	key string
	// formerDefault says that DefaultZone is no longer the namespace's.
	formerDefault bool
}

func (r *rowRules) readBy(rules rowRules) { *r = rules }
func (r *rowRules) keyBy(header string)   { r.key = header }

// settledReading adds what the check found in the file, so that an edit does not change how the other rows are read.
func (j *job[T]) settledReading() wire.ImportReading {
	reading := j.reading
	reading.Key = j.keyHeader
	switch source := j.summary.Columns.Source; {
	case source.Days != "":
		reading.Midnight = string(sheet.AsDay)
	case source.Times != "":
		reading.Midnight = string(sheet.AsTime)
	}
	return reading
}

// recalledFlags writes, as flags, what the reading has from the import and not from the user. The check speaks of midnights anyway.
func (j *job[T]) recalledFlags() string {
	said := j.options.asSaid()
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(j.reading.Columns)) {
		if said.Columns[name] == "" {
			flags = append(flags, "--column "+name+"="+j.reading.Columns[name])
		}
	}
	if zone := cmp.Or(j.reading.Zone, j.reading.DefaultZone); zone != cmp.Or(said.Zone, said.DefaultZone) {
		flags = append(flags, "--zone "+zone)
	}
	if j.reading.DateOrder != said.DateOrder {
		flags = append(flags, "--date-order "+j.reading.DateOrder)
	}
	return strings.Join(flags, " ")
}

// Zone is that in which the file's times are read.
func (j *job[T]) Zone() *time.Location {
	zone, _ := zoneOrNil(cmp.Or(j.reading.Zone, j.reading.DefaultZone)) // the table was opened with it
	return cmp.Or(zone, time.UTC)
}
