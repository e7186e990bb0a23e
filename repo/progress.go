package repo

// Progress is how far some long work has come. Done equal to Total ends it.
type Progress struct {
	Task        string
	Done, Total int
}

// OnProgress has all long work report to f, which may be called from any goroutine.
func (r *Repo) OnProgress(f func(Progress)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress = f
}

// Report passes progress on to whoever asked for it.
func (r *Repo) Report(p Progress) {
	r.mu.Lock()
	f := r.progress
	r.mu.Unlock()
	if f != nil {
		f(p)
	}
}

// meter reports one task. Work that is over in one step is never mentioned.
type meter struct {
	repo *Repo
	last Progress
}

func (r *Repo) meter(task string) *meter {
	return &meter{repo: r, last: Progress{Task: task}}
}

func (m *meter) show(done, total int) {
	if done < total {
		m.last.Done, m.last.Total = done, total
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
