package chat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var pieces = []string{"plain", " ", "\n", "\t", "日本語", "<b>&", `"`, `\`, "\x1b[2J", "\u2028", "👨‍👩‍👧", "e\u0301", "\r\n", "\x00"}

func someText(rng *rand.Rand) (text string) {
	for range 1 + rng.IntN(6) {
		text += pieces[rng.IntN(len(pieces))]
	}
	return text
}

// grow adds messages anywhere in a chat's tree, and perhaps switches to another thread.
func grow(rng *rand.Rand, c *Chat, messages int) *Chat {
	for range messages {
		parent, all := c.Leaf(), c.All()
		if len(all) > 0 && rng.IntN(3) == 0 {
			parent = all[rng.IntN(len(all))].Parent
		}
		m := Message{ID: fmt.Sprintf("%012x", rng.Uint64()>>16), Role: []Role{User, Assistant}[rng.IntN(2)],
			Content: someText(rng), Time: time.Unix(1.7e9+rng.Int64N(5), 0).UTC()}
		if rng.IntN(3) == 0 {
			m.Reasoning, m.Status, m.Usage = someText(rng), Interrupted, Usage{Input: 1, Output: rng.IntN(9)}
			m.Steps, m.Feedback = []Step{{Kind: "tool", Text: someText(rng)}}, Feedback{Rating: Up, Text: someText(rng)}
		}
		c = c.Through(parent).Append(m)
	}
	if all := c.All(); len(all) > 0 && rng.IntN(2) == 0 {
		c = c.Switch(all[rng.IntN(len(all))].ID)
	}
	return c
}

func someChat(rng *rand.Rand) *Chat {
	return grow(rng, &Chat{Format: Format, ID: "c", Title: "Title", System: someText(rng), Created: time.Unix(1.7e9, 0).UTC()}, 1+rng.IntN(8))
}

func encoded(t *testing.T, c *Chat) []byte {
	t.Helper()
	data, err := Encode(c)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// links is every message with its parent and its text, in no order that depends on the thread.
func links(c *Chat) (all []string) {
	for _, m := range c.All() {
		all = append(all, fmt.Sprintf("%s<%s %q %q", m.ID, m.Parent, m.Content, m.Reasoning))
	}
	slices.Sort(all)
	return all
}

func TestAChatSurvivesARoundTripThroughJSON(t *testing.T) {
	for seed := range uint64(300) {
		c := someChat(rand.New(rand.NewPCG(seed, 1)))
		data := encoded(t, c)
		back, err := Decode(data, "c.json")
		if err != nil || !slices.Equal(links(back), links(c)) || back.Leaf() != c.Leaf() || back.System != c.System || !bytes.Equal(encoded(t, back), data) {
			t.Fatalf("seed %d: %s came back as %+v (%v)", seed, data, back, err)
		}
	}
}

func TestCombiningTwoVersionsLosesNoMessageInEitherOrder(t *testing.T) {
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 2))
		base := someChat(rng)
		a, b := grow(rng, base, rng.IntN(5)), grow(rng, base, rng.IntN(5))
		want := slices.Compact(slices.Sorted(slices.Values(slices.Concat(links(a), links(b)))))
		for _, merged := range []*Chat{Merge(base, a, b), Merge(base, b, a), Merge(nil, a, b), Merge(nil, b, a)} {
			if got := links(merged); !slices.Equal(got, want) {
				t.Fatalf("seed %d:\n got %q\nwant %q", seed, got, want)
			}
		}
		if same := Merge(base, a, a); !bytes.Equal(encoded(t, same), encoded(t, a)) {
			t.Fatalf("seed %d: a chat changed when combined with itself", seed)
		}
	}
}

func TestFieldsThatAreNotOursSurviveAndTextIsNotEscaped(t *testing.T) {
	c, err := Decode([]byte("\ufeff"+`{"format": 1, "id": "c", "title": "T", "mood": {"a": [1]},
		"messages": [{"id": "m", "role": "user", "content": "\u65e5 <&>", "pitch": 0.10}]}`), "c.json")
	if err != nil {
		t.Fatal(err)
	}
	saved := string(encoded(t, c.Append(NewMessage(Assistant, "Yes"))))
	for _, want := range []string{`"mood": {`, `"pitch": 0.10`, `"日 <&>"`} {
		if !strings.Contains(saved, want) {
			t.Errorf("%s is missing from %s", want, saved)
		}
	}
}
