package ui

import "chathub/ui/charts"

func (a *app) openStats() {
	waiting := newPager("Statistics", func(int) []string { return []string{"Counting…"} })
	a.dialog = waiting
	a.load(func() result {
		stats, err := a.repo.Stats(a.ctx)
		return func() {
			if a.dialog != waiting {
				return
			}
			if a.dialog = nil; !a.failed(err) {
				a.dialog = newPager("Statistics", func(width int) []string { return charts.Draw(stats, width, a.theme) })
			}
		}
	})
}
