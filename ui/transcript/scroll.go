package transcript

import (
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// place is a line of a message. A place stays put when messages before it change their height.
type place struct{ message, line int }

// move returns the place so many lines on, within the thread.
func (v *View) move(p place, by int) place {
	for p.line += by; p.line < 0 && p.message > 0; {
		p.message--
		p.line += v.block(p.message).Len()
	}
	for p.message < v.count() {
		n := v.block(p.message).Len()
		if p.line < n || p.message == v.count()-1 {
			p.line = max(0, min(p.line, n-1))
			break
		}
		p = place{p.message + 1, p.line - n}
	}
	return p
}

// settle puts the window at the end if it follows, or if it would otherwise reach the end.
func (v *View) settle() {
	last := v.count() - 1
	if last < 0 {
		v.top, v.follow = place{}, true
		return
	}
	if !v.follow && v.top.message <= last {
		v.top.line = min(v.top.line, v.block(v.top.message).Len()-1)
		if bottom := v.move(v.top, v.height-1); bottom.message < last || bottom.line < v.block(last).Len()-1 {
			return
		}
	}
	v.top, v.follow = v.move(place{last, v.block(last).Len()}, -v.height), true
}

// Following reports whether the window is at the end.
func (v *View) Following() bool {
	return v.follow
}

// Scroll moves the window by lines. The selection stays in sight.
func (v *View) Scroll(by int) {
	v.settle()
	v.top, v.follow = v.move(v.top, by), false
	v.settle()
	v.selected = max(v.top.message, min(v.selected, v.move(v.top, v.height-1).message))
}

// Page moves the window by its height, less a line to find one's place by.
func (v *View) Page(by int) {
	v.Scroll(by * max(1, v.height-1))
}

// End selects the last message, and follows it.
func (v *View) End() {
	v.follow, v.selected = true, max(0, v.count()-1)
}

// Pick selects a message that is in sight.
func (v *View) Pick(i int) {
	v.selected = i
}

// Select selects a message, and moves the window as little as shows it from its start.
func (v *View) Select(i int) {
	if v.count() == 0 {
		return
	}
	if i >= v.count() {
		v.End()
		return
	}
	v.settle()
	v.selected = max(0, i)
	start := place{v.selected, 0}
	whole := v.move(start, min(0, v.block(v.selected).Len()-v.height))
	switch {
	case start.before(v.top):
		v.top, v.follow = start, false
	case v.top.before(whole):
		v.top, v.follow = whole, false
	}
}

func (p place) before(q place) bool {
	return p.message < q.message || p.message == q.message && p.line < q.line
}

// Resize sets the size of the window. The words at its top stay there.
func (v *View) Resize(width, height int) {
	v.height = max(1, height)
	if width = max(1, width); width == v.width {
		return
	}
	letters := 0
	keep := !v.follow && v.top.message < v.count()
	if keep {
		for b, i := v.block(v.top.message), 0; i < min(v.top.line, b.Len()); i++ {
			letters += countLetters(b.Line(i))
		}
	}
	v.width = width
	clear(v.drawn)
	if keep {
		b := v.block(v.top.message)
		for v.top.line = 0; v.top.line < b.Len()-1; v.top.line++ {
			if letters -= countLetters(b.Line(v.top.line)); letters < 0 {
				break
			}
		}
	}
}

// countLetters measures a line by what wrapping neither adds nor drops.
func countLetters(line string) (n int) {
	for _, r := range ansi.Strip(line) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}
