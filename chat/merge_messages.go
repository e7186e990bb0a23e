package chat

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// mergeTrees decides which messages the merge has, and how each one reads.
func mergeTrees(base, a, b *Chat) Tree {
	ta, tb, was := a.Tree(), b.Tree(), Tree{}
	if base != nil {
		was = base.Tree()
	}
	merged := make(map[string]Message, len(tb.byID)+1)
	for id, m := range tb.byID {
		switch {
		case ta.Has(id) && was.Has(id):
			merged[id] = mergeMessage(was.byID[id], ta.byID[id], m)
		case ta.Has(id):
			m = fillMessage(ta.byID[id], m)
			m.Parent = nearerParent(ta, tb, id)
			merged[id] = m
		}
	}
	for _, side := range []Tree{ta, tb} {
		// What only this side has stays if it is new or changed, and keeps alive all that leads to it.
		for id, m := range side.byID {
			if _, done := merged[id]; done || was.Has(id) && same(m, was.byID[id]) {
				continue
			}
			for ; side.Has(id); id = side.byID[id].Parent {
				if _, done := merged[id]; done {
					break
				}
				merged[id] = side.byID[id]
			}
		}
	}
	all := make([]Message, 0, len(merged))
	for _, m := range merged {
		all = append(all, m)
	}
	return NewTree(all)
}

// mergeMessage takes each field from the side that changed it.
func mergeMessage(base, a, b Message) Message {
	if same(base, a) {
		return b
	}
	return Message{
		ID:          b.ID,
		Parent:      pick(base.Parent, a.Parent, b.Parent),
		Role:        pick(base.Role, a.Role, b.Role),
		Content:     pick(base.Content, a.Content, b.Content),
		Time:        pick(base.Time, a.Time, b.Time),
		Model:       pick(base.Model, a.Model, b.Model),
		Reasoning:   pick(base.Reasoning, a.Reasoning, b.Reasoning),
		Status:      pick(base.Status, a.Status, b.Status),
		Error:       pick(base.Error, a.Error, b.Error),
		Usage:       pick(base.Usage, a.Usage, b.Usage),
		Attachments: pick(base.Attachments, a.Attachments, b.Attachments),
		Feedback:    pick(base.Feedback, a.Feedback, b.Feedback),
		Steps:       pick(base.Steps, a.Steps, b.Steps),
		Extra:       mergeExtra(base.Extra, a.Extra, b.Extra),
	}
}

// fillMessage combines two records of a message that share no history. Exports lose detail over the years, so
// the fuller value of each field wins, whichever is newer.
func fillMessage(a, b Message) Message {
	m := mergeMessage(Message{}, a, b)
	m.Content = longer(a.Content, b.Content)
	m.Reasoning = longer(a.Reasoning, b.Reasoning)
	m.Model = longer(a.Model, b.Model)
	m.Time = earliest(a.Time, b.Time)
	m.Attachments = fillAttachments(a.Attachments, b.Attachments)
	if cmp.Or(cmp.Compare(len(a.Steps), len(b.Steps)), slices.CompareFunc(a.Steps, b.Steps, func(x, y Step) int {
		return cmp.Or(byLength(x.Text, y.Text), byLength(x.Name, y.Name))
	})) > 0 {
		m.Steps = a.Steps
	}
	return m
}

// fillAttachments pairs attachments by the source's id, or else by name.
func fillAttachments(a, b []Attachment) []Attachment {
	if len(a) > len(b) {
		a, b = b, a
	}
	merged, paired := slices.Clone(b), map[int]bool{}
next:
	for _, x := range a {
		for i, y := range b {
			if paired[i] || x.ID != y.ID && x.ID != "" && y.ID != "" || (x.ID == "" || y.ID == "") && x.Name != y.Name {
				continue
			}
			paired[i] = true
			merged[i] = Attachment{Name: betterName(x, y), Type: longer(x.Type, y.Type), ID: longer(x.ID, y.ID),
				SHA256: longer(x.SHA256, y.SHA256), Text: longer(x.Text, y.Text), Extra: mergeExtra(nil, x.Extra, y.Extra)}
			continue next
		}
		merged = append(merged, x)
	}
	return merged
}

// betterName prefers a real file name to one that an importer made from the asset's id.
func betterName(a, b Attachment) string {
	madeUp := func(x Attachment) bool { return x.ID != "" && strings.Contains(x.Name, x.ID) }
	if cmp.Or(compareBool(madeUp(b), madeUp(a)), byLength(a.Name, b.Name)) > 0 {
		return a.Name
	}
	return b.Name
}

// nearerParent settles where a message hangs when one side knows messages between it and the other's parent.
func nearerParent(a, b Tree, id string) string {
	pa, pb := a.byID[id].Parent, b.byID[id].Parent
	switch {
	case pa == pb || b.leadsTo(pa, pb):
		return pb
	case a.leadsTo(pb, pa) || byTime(a.byID[pa], b.byID[pb]) > 0:
		return pa
	}
	return pb
}

// withIDsOf renames the messages that other has under another id, by position and text. A client does not
// tell the endpoint its message ids, so this is how a recorded chat meets its export.
func (c *Chat) withIDsOf(other *Chat) *Chat {
	ours, theirs := c.Tree(), other.Tree()
	renamed, taken := map[string]string{}, map[string]bool{}
	name := func(id string) string { return cmp.Or(renamed[id], id) }
	for queue := slices.Clone(ours.children[""]); len(queue) > 0; queue = queue[1:] {
		m := ours.byID[queue[0]]
		queue = append(queue, ours.children[m.ID]...)
		if theirs.Has(m.ID) {
			continue
		}
		for _, id := range theirs.children[name(m.Parent)] {
			if twin := theirs.byID[id]; !taken[id] && !ours.Has(id) && sameText(&m, &twin) {
				renamed[m.ID], taken[id] = id, true
				break
			}
		}
	}
	all := c.All()
	for i, m := range all {
		all[i].ID, all[i].Parent = name(m.ID), name(m.Parent)
		if twin := renamed[m.ID]; twin != "" {
			all[i].Model = cmp.Or(theirs.byID[twin].Model, m.Model)
		}
	}
	d := c.Arrange(NewTree(all), name(c.Leaf()))
	d.Source.Leaf = name(c.Source.Leaf)
	return d
}

func byLength(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func longer(a, b string) string {
	if byLength(a, b) > 0 {
		return a
	}
	return b
}

// earliest is the earlier of the times that are known.
func earliest(a, b time.Time) time.Time {
	if b.IsZero() || !a.IsZero() && a.Before(b) {
		return a
	}
	return b
}
