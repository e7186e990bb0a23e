// Package chat owns what a chat is: its tree of messages, its JSON form, the one way to combine two
// versions of it (Merge) and the one way to take a turn (Manager). It knows no git, HTTP or terminal.
package chat

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Format is the version of the chat files that this release writes.
const Format = 1

// Limits on what one chat may be given.
const (
	MaxText       = 16 << 20 // bytes in one prompt or reply
	MaxAttachment = 50 << 20 // bytes in one attachment
)

// Extra holds the fields that chathub does not know, so that they survive a save.
type Extra = map[string]jsontext.Value

// Chat is one conversation with all its branches. Chats are shared between goroutines, so nothing changes
// one in place: the methods that rearrange it return a copy.
type Chat struct {
	Format     int       `json:"format"`
	ID         string    `json:"id"`
	Title      string    `json:"title"`
	Created    time.Time `json:"created,omitzero"`
	Model      string    `json:"model,omitempty"` // what the next turn uses, as backend/model
	System     string    `json:"system,omitempty"`
	Params     Params    `json:"params,omitempty"`
	Tags       []string  `json:"tags,omitempty"`
	Pinned     bool      `json:"pinned,omitzero"`
	Archived   bool      `json:"archived,omitzero"`
	ForkedFrom string    `json:"forked_from,omitempty"`
	Source     Source    `json:"source,omitempty"`
	Messages   []Message `json:"messages"`             // the current thread, in order
	Alternates []Message `json:"alternates,omitempty"` // every message off the thread, each with its parent
	Extra      Extra     `json:",embed"`
}

// Params tune a model. A nil number is left to the backend, since zero is a value that people choose.
type Params struct {
	Temperature     *float64 `json:"temperature,omitzero"`
	TopP            *float64 `json:"top_p,omitzero"`
	MaxTokens       int      `json:"max_tokens,omitzero"`
	Seed            *int     `json:"seed,omitzero"`
	Stop            []string `json:"stop,omitempty"`
	ReasoningEffort string   `json:"reasoning_effort,omitempty"`
	Extra           Extra    `json:",embed"`
}

// Source is how an imported chat stood in the newest export seen. Where the chat differs from its source,
// the change was made here, and no later import undoes it.
type Source struct {
	App      string    `json:"app,omitempty"`
	ID       string    `json:"id,omitempty"`
	Title    string    `json:"title,omitempty"`
	Updated  time.Time `json:"updated,omitzero"` // tells a newer export from an older one
	Leaf     string    `json:"leaf,omitempty"`   // the last message of the thread that was current
	Tags     []string  `json:"tags,omitempty"`
	Pinned   bool      `json:"pinned,omitzero"`
	Archived bool      `json:"archived,omitzero"`
	Extra    Extra     `json:",embed"`
}

// OpenWebUI is the one source whose chats arrive in two ways: by import and through the endpoint.
const OpenWebUI = "open-webui"

// New starts an empty chat with a random id.
func New() *Chat {
	return &Chat{Format: Format, ID: randomID(chatIDDigits)}
}

// Copy returns a chat whose own fields may be set freely. Its slices are shared, so replace them whole.
func (c *Chat) Copy() *Chat {
	d := *c
	return &d
}

// Fork returns the chat under a new id. It drops the source, so that imports leave the fork alone.
func (c *Chat) Fork() *Chat {
	d := c.Copy()
	d.Format, d.ID, d.Created, d.ForkedFrom = max(c.Format, Format), randomID(chatIDDigits), Now(), c.ID
	d.Source, d.Pinned, d.Archived = Source{}, false, false
	d.Title = c.Title + " (fork)"
	return d
}

// Updated is the chat's last activity: the time of its newest message on any branch.
func (c *Chat) Updated() time.Time {
	var newest time.Time
	for _, list := range [][]Message{c.Messages, c.Alternates} {
		for i := range list {
			if list[i].Time.After(newest) {
				newest = list[i].Time
			}
		}
	}
	if newest.IsZero() {
		return c.Created
	}
	return newest
}

// TimeOf is a message's time, or the chat's creation for one that has none.
func (c *Chat) TimeOf(m *Message) time.Time {
	if m.Time.IsZero() {
		return c.Created
	}
	return m.Time
}

// Rate returns the chat with the feedback of one message replaced.
func (c *Chat) Rate(id string, f Feedback) *Chat {
	d := c.Copy()
	d.Messages, d.Alternates = slices.Clone(c.Messages), slices.Clone(c.Alternates)
	for _, list := range [][]Message{d.Messages, d.Alternates} {
		if i := index(list, id); i >= 0 {
			f.Extra = list[i].Feedback.Extra
			list[i].Feedback = f
		}
	}
	return d
}

// Now is the time as chats store it. Milliseconds keep quick turns in their order.
func Now() time.Time {
	return time.Now().UTC().Truncate(time.Millisecond)
}
