package remote

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"chathub/chat"
)

// A field is a part of a chat that has one value, so that two changes to it cannot both stay.
type field struct {
	same func(a, b *chat.Chat) bool
	take func(into, from *chat.Chat) *chat.Chat
}

func fieldAt[T any](at func(*chat.Chat) *T) field {
	return field{
		same: func(a, b *chat.Chat) bool { return reflect.DeepEqual(at(a), at(b)) },
		take: func(into, from *chat.Chat) *chat.Chat {
			into = into.Copy()
			*at(into) = *at(from)
			return into
		},
	}
}

// disputed lists the fields that both sides changed, to different values.
func disputed(base, a, b *chat.Chat) []field {
	fields := []field{
		fieldAt(func(c *chat.Chat) *string { return &c.Title }),
		fieldAt(func(c *chat.Chat) *string { return &c.Model }),
		fieldAt(func(c *chat.Chat) *string { return &c.System }),
		fieldAt(func(c *chat.Chat) *[]string { return &c.Tags }),
		fieldAt(func(c *chat.Chat) **float64 { return &c.Params.Temperature }),
		fieldAt(func(c *chat.Chat) **float64 { return &c.Params.TopP }),
		fieldAt(func(c *chat.Chat) *int { return &c.Params.MaxTokens }),
		fieldAt(func(c *chat.Chat) **int { return &c.Params.Seed }),
		fieldAt(func(c *chat.Chat) *[]string { return &c.Params.Stop }),
		fieldAt(func(c *chat.Chat) *string { return &c.Params.ReasoningEffort }),
	}
	for key := range a.Extra {
		fields = append(fields, extraField(key))
	}
	others := b.Tree()
	for _, m := range a.All() {
		if others.Has(m.ID) && !reflect.DeepEqual(m.Feedback, others.Message(m.ID).Feedback) {
			fields = append(fields, feedbackField(m.ID))
		}
	}
	return slices.DeleteFunc(fields, func(f field) bool {
		return f.same(a, b) || base != nil && (f.same(base, a) || f.same(base, b))
	})
}

func extraField(key string) field {
	return field{
		same: func(a, b *chat.Chat) bool { return slices.Equal(a.Extra[key], b.Extra[key]) },
		take: func(into, from *chat.Chat) *chat.Chat {
			extra := chat.Extra{}
			maps.Copy(extra, into.Extra)
			if extra[key] = from.Extra[key]; extra[key] == nil {
				delete(extra, key)
			}
			into = into.Copy()
			into.Extra = extra
			return into
		},
	}
}

func feedbackField(message string) field {
	feedback := func(c *chat.Chat) chat.Feedback { return c.Tree().Message(message).Feedback }
	return field{
		same: func(a, b *chat.Chat) bool { return reflect.DeepEqual(feedback(a), feedback(b)) },
		take: func(into, from *chat.Chat) *chat.Chat { return into.Rate(message, feedback(from)) },
	}
}

// mergeLater is chat.Merge, arranged so that each disputed field takes its value from the later commit. That is
// the later to have changed the field: a turn does not renew the title that it happens to carry.
func (m *merge) mergeLater(base *chat.Chat, a, b side) (*chat.Chat, error) {
	if a.chat == nil || b.chat == nil {
		return chat.Merge(base, a.chat, b.chat), nil
	}
	thread := field{same: func(a, b *chat.Chat) bool { return a.Leaf() == b.Leaf() }}
	fields := append(disputed(base, a.chat, b.chat), thread)
	aTimes, err := m.whenSet(a, fields)
	if err != nil {
		return nil, err
	}
	bTimes, err := m.whenSet(b, fields)
	if err != nil {
		return nil, err
	}
	// Merge lets its last argument win, so the side whose thread is to be current goes there. Commits are dated
	// to the second, and messages more finely.
	last := len(fields) - 1
	if cmp.Or(cmp.Compare(aTimes[last], bTimes[last]), a.chat.Updated().Compare(b.chat.Updated())) > 0 {
		a, b, aTimes, bTimes = b, a, bTimes, aTimes
	}
	for i, f := range fields[:last] {
		// With no base, a field that one side never changed is left to Merge, which knows what an import set.
		if aTimes[i] > bTimes[i] && (base != nil || bTimes[i] > 0) {
			b.chat = f.take(b.chat, a.chat)
		}
	}
	return chat.Merge(base, a.chat, b.chat), nil
}

// whenSet returns, for each field, the time of the last commit that gave it the side's value, or 0.
func (m *merge) whenSet(s side, fields []field) ([]int64, error) {
	times := make([]int64, len(fields))
	for _, step := range slices.Backward(s.steps) {
		if !slices.Contains(times, 0) {
			break
		}
		before, _, err := step.old.read(m.git)
		if err != nil {
			return nil, err
		}
		after, _, err := step.new.read(m.git)
		if err != nil {
			return nil, err
		}
		for i, f := range fields {
			if times[i] == 0 && before != nil && after != nil && f.same(after, s.chat) && !f.same(before, after) {
				times[i] = step.time
			}
		}
	}
	return times, nil
}
