package ui

import "testing"

func TestLateNewsHidesNothingAndIsToldOnce(t *testing.T) {
	for before, want := range map[string]string{"": "Gone.", "Synced": "Synced · Gone."} {
		a := &app{status: status{said: before}}
		a.sayToo("Gone.")
		a.sayToo("Gone.")
		if a.status.said != want {
			t.Errorf("after %q it says %q, want %q", before, a.status.said, want)
		}
	}
}
