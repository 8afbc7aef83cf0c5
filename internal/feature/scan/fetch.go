package scan

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Pages that come quickly share a commit, up to these limits.
const (
	batchItems = 10_000
	batchTime  = 50 * time.Millisecond
)

// batch holds pages that share a commit. Its Next and Since are those of the last page. err is why the page after that was not read.
type batch struct {
	source.Page
	pages int
	err   error
}

// fetcher reads a run's pages, one batch ahead of the deciding.
type fetcher struct {
	run    *run
	ask    source.Pass
	cursor string
	// scanned counts the items that the run has read, and pages the pages that this fetcher has read.
	scanned int64
	pages   int
}

// fetch sends batches until the last page or an error, and then closes out.
func (f *fetcher) fetch(ctx context.Context, out chan<- batch) {
	defer close(out)
	for {
		b := f.nextBatch(ctx)
		select {
		case out <- b:
		case <-ctx.Done():
			return
		}
		if b.err != nil || b.Next == "" {
			return
		}
	}
}

func (f *fetcher) nextBatch(ctx context.Context) batch {
	b := batch{Page: source.Page{Next: f.cursor}}
	started := time.Now()
	for {
		page, err := f.nextPage(ctx)
		if err != nil {
			b.err = err
			return b
		}
		b.Items = append(b.Items, page.Items...)
		b.Next = page.Next
		b.Since = page.Since
		b.pages++
		isFull := len(b.Items) >= batchItems || time.Since(started) >= batchTime
		if page.Next == "" || isFull || !f.run.scan.hasCheapItems() {
			return b
		}
	}
}

func (f *fetcher) nextPage(ctx context.Context) (source.Page, error) {
	if f.pages > 0 {
		if err := f.run.pauseBetweenPages(ctx, f.scanned); err != nil {
			return source.Page{}, err
		}
	}
	reader := f.run.session.source
	page, err := reader.Page(ctx, f.ask, f.cursor)
	if err != nil {
		return source.Page{}, readingFailed(f.pages+1, reader.opened.Scrub(err))
	}
	f.pages++
	f.cursor = page.Next
	f.scanned += int64(len(page.Items))
	return page, nil
}

func readingFailed(page int, err error) error {
	return i18n.Errorf("reading failed at page %d: %w", page, err)
}

// hasCheapItems reports whether most items take almost no time or memory, so that pages may share a commit.
func (s *scan) hasCheapItems() bool {
	return s.SQL != "" && s.when != nil && !s.tracksChanges && s.Enrich == nil && s.pace == 0
}

// pauseBetweenPages waits for the scan's pace. It returns an error if the run must stop instead of reading on.
func (r *run) pauseBetweenPages(ctx context.Context, scanned int64) error {
	if err := r.checkBudget(scanned); err != nil {
		return err
	}
	if r.scan.pace == 0 {
		return nil
	}
	select {
	case <-time.After(r.scan.pace):
	case <-r.service.stopping:
	case <-ctx.Done():
	}
	return r.checkBudget(scanned)
}
