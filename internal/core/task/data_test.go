package task

import "testing"

func TestAnOwnersDataOutlastsChangesThatKnowNothingOfIt(t *testing.T) {
	type parcel struct {
		Weight int64 `json:"weight"`
	}
	type letter struct {
		To string `json:"to"`
	}
	made := &Terms{Data: NewData(&parcel{Weight: 1<<53 + 1})}
	loaded := decodeTerms(made.encode()).withExcused(true)
	if got, want := loaded.encode(), `{"excused":true,"weight":9007199254740993}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if other, own := DataOf[letter](loaded), DataOf[parcel](loaded); other.To != "" || own.Weight != 1<<53+1 {
		t.Errorf("read as %+v and %+v", other, own)
	}
	if got := decodeTerms(`{"excused":true}`).withExcused(false).encode(); got != "{}" || DataOf[parcel](nil).Weight != 0 {
		t.Errorf("without data: %s", got)
	}
}
