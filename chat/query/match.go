package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Matches reports whether a passage has the query's words or pattern. Filters are left to the caller.
func (q *Query) Matches(p *Passage) bool {
	if q.Pattern != nil {
		return slices.ContainsFunc(p.Texts, q.Pattern.MatchString)
	}
	missing := slices.Clone(q.Terms)
	for _, text := range p.Texts {
		if len(missing) > 0 {
			folded := fold(text)
			missing = slices.DeleteFunc(missing, func(t Term) bool { return t.index(folded, 0) >= 0 })
		}
	}
	return len(missing) == 0
}

// index returns the first place in folded text, from an offset on, where the term matches, or -1.
func (t Term) index(folded string, from int) int {
	for ; from < len(folded); from++ {
		i := strings.Index(folded[from:], t.Text)
		if i < 0 {
			break
		}
		if from += i; !withinWord(folded, from) && (t.Open || !withinWord(folded, from+len(t.Text))) {
			return from
		}
	}
	return -1
}

func withinWord(folded string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(folded[:at])
	after, _ := utf8.DecodeRuneInString(folded[at:])
	return inWord(before) && inWord(after)
}

// Marks returns the byte ranges of any text that hold one of the query's words, or match its pattern. They are in
// order, and neither overlap nor split a character.
func (q *Query) Marks(text string) [][2]int {
	return q.firstMarks(text, -1)
}

// firstMarks is Marks for at most n matches of each term, or all if n is negative.
func (q *Query) firstMarks(text string, n int) (marks [][2]int) {
	if q.Pattern != nil {
		for _, m := range q.Pattern.FindAllStringIndex(text, n) {
			marks = append(marks, [2]int(m))
		}
		return joined(marks)
	}
	if len(q.Terms) == 0 {
		return nil
	}
	folded := fold(text)
	for _, t := range q.Terms {
		for at, left := t.index(folded, 0), n; at >= 0 && left != 0; at, left = t.index(folded, at+len(t.Text)), left-1 {
			marks = append(marks, [2]int{at, at + len(t.Text)})
		}
	}
	if marks = joined(marks); len(marks) == 0 {
		return nil
	}
	started, ended := 0, 0
	foldTracing(text, func(from, to, folded int) {
		for ; started < len(marks) && marks[started][0] < folded; started++ {
			marks[started][0] = from
		}
		for ; ended < started && marks[ended][1] <= folded; ended++ {
			marks[ended][1] = to
		}
	})
	return joined(marks)
}

// joined sorts ranges, makes one of those that touch, and drops the empty ones.
func joined(ranges [][2]int) (whole [][2]int) {
	slices.SortFunc(ranges, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	for _, r := range ranges {
		if last := len(whole) - 1; last >= 0 && r[0] <= whole[last][1] {
			whole[last][1] = max(whole[last][1], r[1])
		} else if r[0] < r[1] {
			whole = append(whole, r)
		}
	}
	return whole
}
