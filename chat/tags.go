package chat

import (
	"slices"
	"strings"
)

// ParseTags reads tags as people type them: with commas between, or a # before each. A tag may have spaces.
func ParseTags(text string) []string {
	var tags []string
	text = strings.NewReplacer("，", ",", "、", ",", " #", ",", " ＃", ",").Replace(Line(text, len(text)))
	for part := range strings.SplitSeq(text, ",") {
		if tag := strings.TrimSpace(strings.TrimLeft(part, " #＃")); tag != "" && !HasTag(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// HasTag reports whether tags hold that one, in any case, accents or width.
func HasTag(tags []string, tag string) bool {
	tag = Fold(tag)
	return slices.ContainsFunc(tags, func(t string) bool { return Fold(t) == tag })
}
