package date

import (
	"strings"
	"testing"
	"time"
)

func TestDatesAreReadAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, time.March, 10, 8, 0, 0, 0, time.FixedZone("JST", 9*3600))
	for want, spellings := range map[string][]string{
		"2026-03-01 23:59:59": {"2026-03-01", "2026/3/1", "2026.03.01", "20260301", " 2026 - 03 - 01 ", "2026年3月1日", "２０２６年３月１日",
			"２０２６ー０３ー０１", "March 1, 2026", "1 Mar 2026", "1st march", "mar 1", "01-Mar-2026", "9 days ago", "3月1日", "9日前"},
		"2026-03-01 14:30:00": {"2026-03-01 14:30", "2026-03-01T14:30:00", "2026-03-01 2:30 PM", "2026-03-01T05:30:00Z", "2026-03-01 00:30 -0500",
			"2026-03-01T14:30:00+09:00", "2026年3月1日 14時30分", "2026年3月1日14:30", "March 1 at 2:30pm", "3月1日 午後2時30分"},
		"2026-03-01 00:00:00": {"2026-03-01 12am", "2026-03-01 0:00"},
		"2026-03-09 23:59:59": {"yesterday", "昨日", "1 day ago"},
		"2026-03-08 23:59:59": {"一昨日"},
		"2026-03-03 23:59:59": {"1 week ago", "03/03/2026", "1週間前"},
		"2026-03-10 07:00:00": {"7:00", "7am", "today 7:00", "今日 7時", "1 hour ago", "60 minutes ago", "1時間前"},
		"2025-12-24 23:59:59": {"Dec 24", "24/12/2025", "12/24/2025", "24.12.2025", "12月24日"},
		"2024-02-29 23:59:59": {"2024-02-29"},
	} {
		for _, text := range spellings {
			if got, err := Parse(text, now); err != nil || got.In(now.Location()).Format(time.DateTime) != want {
				t.Errorf("%q is %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for text, says := range map[string]string{
		"03/04/2026":             "write 2026-03-04 for March 4, or 2026-04-03 for 3 April",
		"2026-02-29":             "not a day in the calendar",
		"2026-13-01":             "not a day in the calendar",
		"2026-03-01 24:30":       "time of day that does not exist",
		"2026-03-01 13pm":        "time of day that does not exist",
		"2026-03-01 10:00 +9900": "time zone that does not exist",
		"03/04/26":               "write it as 2026-03-01",
		"3/4":                    "write it as 2026-03-01",
		"soon":                   "write it as 2026-03-01",
		"":                       "write it as 2026-03-01",
	} {
		if got, err := Parse(text, now); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q is %v, %v; want an error that says %q", text, got, err, says)
		}
	}
}
