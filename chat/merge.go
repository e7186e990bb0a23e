package chat

import (
	"cmp"
	"reflect"
	"slices"
)

// Merge combines two versions of a chat, and never leaves a conflict. Where both changed one thing, b wins.
// A nil version is a deleted chat, and a change beats a delete.
//
// With a base, which is their common ancestor, a message that one side removed stays removed unless the other
// continued from it. With none, as in an import, nothing is removed: each side fills in what the other lacks,
// and a chat follows the newer export in all that was not changed here. Import passes the stored chat as b.
func Merge(base, a, b *Chat) *Chat {
	if a == nil || b == nil {
		left := cmp.Or(a, b)
		if reflect.DeepEqual(left, base) {
			return nil
		}
		return left
	}
	if base == nil && (a.Source.App == OpenWebUI || b.Source.App == OpenWebUI) {
		a = a.withIDsOf(b)
	}
	tree := mergeTrees(base, a, b)
	c := b.Copy()
	c.Format = max(a.Format, b.Format)
	c.Created = earliest(a.Created, b.Created)
	c.Source = mergeSources(tree, a.Source, b.Source)

	was := cmp.Or(base, &Chat{})
	c.Model = pick(was.Model, a.Model, b.Model)
	c.System = pick(was.System, a.System, b.System)
	c.Params = mergeParams(was.Params, a.Params, b.Params)
	c.ForkedFrom = pick(was.ForkedFrom, a.ForkedFrom, b.ForkedFrom)
	c.Extra = mergeExtra(was.Extra, a.Extra, b.Extra)

	f := fieldMerge{base, a, b, c.Source}
	c.Title = mergeField(f, (*Chat).ownTitle, func(s Source) string { return s.Title })
	c.Tags = mergeField(f, func(c *Chat) []string { return c.Tags }, func(s Source) []string { return s.Tags })
	c.Pinned = mergeField(f, func(c *Chat) bool { return c.Pinned }, func(s Source) bool { return s.Pinned })
	c.Archived = mergeField(f, func(c *Chat) bool { return c.Archived }, func(s Source) bool { return s.Archived })
	c.Title = cmp.Or(c.Title, b.Title)
	return c.Arrange(tree, mergeLeaf(f, tree))
}

// ownTitle is the title as a field to merge. A chat that the endpoint recorded has only the start of its first
// prompt, which is nobody's choice and gives way to the title in an export.
func (c *Chat) ownTitle() string {
	// The first prompt may have been edited since, and be an alternate now.
	fromPrompt := func(m Message) bool { return m.Parent == "" && c.Title == Line(m.gist(), titleRunes) }
	if c.Source.App == OpenWebUI && c.Source.Title == "" && (c.Title == c.DefaultTitle() || slices.ContainsFunc(c.Alternates, fromPrompt)) {
		return ""
	}
	return c.Title
}

// fieldMerge is what decides a field that both an import and a person can set.
type fieldMerge struct {
	base, a, b *Chat
	source     Source // of the result
}

func mergeField[T any](f fieldMerge, field func(*Chat) T, imported func(Source) T) T {
	a, b := field(f.a), field(f.b)
	switch {
	case f.base != nil && same(field(f.base), a):
		return b
	case f.base != nil && same(field(f.base), b):
		return a
	case f.source.Updated.IsZero() || !same(b, imported(f.b.Source)):
		return b
	case !same(a, imported(f.a.Source)):
		return a
	}
	return imported(f.source)
}

// mergeLeaf chooses the thread. Where one side only went further along the chosen one, it goes there too.
func mergeLeaf(f fieldMerge, tree Tree) string {
	leaf := mergeField(f, (*Chat).Leaf, func(s Source) string { return s.Leaf })
	for _, other := range []string{f.b.Leaf(), f.a.Leaf()} {
		moved := f.base == nil || other != f.base.Leaf()
		if !tree.Has(leaf) || moved && tree.leadsTo(leaf, other) {
			leaf = other
		}
	}
	if !tree.Has(leaf) {
		return tree.NewestLeaf("")
	}
	return leaf
}

// mergeSources keeps the newer export's record. Its tie-breaks make the order of imports irrelevant.
func mergeSources(tree Tree, a, b Source) Source {
	if cmp.Or(a.Updated.Compare(b.Updated), byTime(tree.Message(a.Leaf), tree.Message(b.Leaf)),
		cmp.Compare(a.Title, b.Title), cmp.Compare(a.App, b.App), compareBool(a.Pinned, b.Pinned),
		compareBool(a.Archived, b.Archived), slices.Compare(a.Tags, b.Tags)) > 0 {
		a, b = b, a
	}
	// A newer export can be poorer, and stop short of where an older one went.
	if tree.leadsTo(b.Leaf, a.Leaf) {
		b.Leaf = a.Leaf
	}
	b.Extra = mergeExtra(nil, a.Extra, b.Extra)
	return b
}

func mergeParams(base, a, b Params) Params {
	return Params{
		Temperature:     pick(base.Temperature, a.Temperature, b.Temperature),
		TopP:            pick(base.TopP, a.TopP, b.TopP),
		MaxTokens:       pick(base.MaxTokens, a.MaxTokens, b.MaxTokens),
		Seed:            pick(base.Seed, a.Seed, b.Seed),
		Stop:            pick(base.Stop, a.Stop, b.Stop),
		ReasoningEffort: pick(base.ReasoningEffort, a.ReasoningEffort, b.ReasoningEffort),
		Extra:           mergeExtra(base.Extra, a.Extra, b.Extra),
	}
}

func mergeExtra(base, a, b Extra) Extra {
	var merged Extra
	for _, side := range []Extra{a, b} {
		for key := range side {
			if value := pick(base[key], a[key], b[key]); value != nil {
				if merged == nil {
					merged = Extra{}
				}
				merged[key] = value
			}
		}
	}
	return merged
}

// pick takes b unless only a changed.
func pick[T any](base, a, b T) T {
	if same(base, b) {
		return a
	}
	return b
}

// same is equality in which an empty list is no list, as it is in the file.
func same[T any](a, b T) bool {
	if x, y := reflect.ValueOf(a), reflect.ValueOf(b); x.Kind() == reflect.Slice && x.Len() == 0 {
		return y.Len() == 0
	}
	return reflect.DeepEqual(a, b)
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
