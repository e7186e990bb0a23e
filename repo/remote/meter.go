package remote

import (
	"time"

	"chathub/repo"
)

// meter reports one task, a few times a second.
type meter struct {
	repo *repo.Repo
	last repo.Progress
	next time.Time
}

const meterInterval = 50 * time.Millisecond

func newMeter(r *repo.Repo, task string) *meter {
	return &meter{repo: r, last: repo.Progress{Task: task}}
}

func (m *meter) show(done, total int) {
	if now := time.Now(); done < total && now.After(m.next) {
		m.last.Done, m.last.Total, m.next = done, total, now.Add(meterInterval)
		m.repo.Report(m.last)
	}
}

// end closes the report, whether the work finished or not.
func (m *meter) end() {
	if m.last.Total > 0 {
		m.last.Done = m.last.Total
		m.repo.Report(m.last)
	}
}
