package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"chathub/chat"
)

// The kinds of step.
const (
	stepCall         = "call"
	stepResult       = "result"
	stepSearch       = "search"
	stepDocument     = "document"
	stepResearch     = "research"
	stepMemory       = "memory"
	stepInstructions = "instructions"
	stepContext      = "context"
)

// conversation is what a format finds in an item, in the source's own ids.
type conversation struct {
	app, id, title   string
	created, updated time.Time
	system           string
	tags             []string
	pinned, archived bool
	nodes            []node // where times are equal, the later node is the newer
	current          string // the key of the node that the thread ends at

	whole  *chat.Chat        // instead of all that, if the item is one of our own chats
	inline map[string][]byte // the attachments whose bytes are in the item itself, by id or digest
	oddity string            // where the item has a value that could not be read
}

// node is one entry in the source's tree.
type node struct {
	key, parent string
	children    []string // used only to mend a missing parent
	part        part
	// The message has the source's id, if any. All but a turn add what they have to the reply that follows.
	chat.Message
}

// part is what a node is to a chat.
type part int

const (
	turn       part = iota // a message, unless it is empty
	work                   // tool work or reasoning, which becomes a reply of its own if none follows
	background             // what the model was told beforehand, which waits for a reply even past a prompt
)

// chat makes the conversation one of our chats.
func (c *conversation) chat() (*chat.Chat, error) {
	if c.whole != nil {
		return c.whole, checkSizes(c.whole.All())
	}
	t, err := fold(c.nodes)
	switch {
	case err != nil:
		return nil, err
	case len(t.messages) == 0 && c.oddity != "":
		return nil, errors.New("it has a value of an unexpected kind at " + c.oddity)
	case len(t.messages) == 0:
		return nil, errors.New("it has no text and no attachments")
	}
	made := &chat.Chat{Format: chat.Format, System: c.system, Tags: c.tags, Pinned: c.pinned, Archived: c.archived}
	made = made.Arrange(chat.NewTree(t.messages), t.leaf(c.current))
	made.Title = cmp.Or(chat.Line(c.title, 500), made.DefaultTitle())
	made.Created = cmp.Or(c.created, firstTime(t.messages), c.updated)
	made.Source = chat.Source{App: c.app, Title: made.Title, Updated: made.Updated(), Leaf: made.Leaf(),
		Tags: c.tags, Pinned: c.pinned, Archived: c.archived}
	if c.updated.After(made.Source.Updated) {
		made.Source.Updated = c.updated
	}
	// The endpoint is told Open WebUI's id and nothing else, so that must serve however short it is.
	if isRealID(c.id) || c.app == chat.OpenWebUI && c.id != "" {
		made.Source.ID = c.id
	}
	made.ID = chat.ImportedID(c.app, cmp.Or(made.Source.ID, t.standInKey()))
	return made, checkSizes(t.messages)
}

// isRealID is false for placeholders, which many chats may share.
func isRealID(id string) bool { return len(id) >= 8 }

func firstTime(messages []chat.Message) (first time.Time) {
	for i := range messages {
		if t := messages[i].Time; !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

func checkSizes(messages []chat.Message) error {
	for i := range messages {
		if len(messages[i].Content) > chat.MaxText {
			return errors.New("one of its messages is over the limit of 16 MiB for a prompt or reply")
		}
	}
	return nil
}

// chain makes each node follow the one before, for a source that records no branches.
func chain(nodes []node) {
	for i := 1; i < len(nodes); i++ {
		nodes[i].parent = nodes[i-1].key
	}
}

// roleOf reads the names that apps give to the two sides.
func roleOf(name words) chat.Role {
	switch strings.ToLower(strings.TrimSpace(string(name))) {
	case "user", "human":
		return chat.User
	case "system", "developer":
		return chat.System
	}
	return chat.Assistant
}

// addStep adds a step to the node, unless there is nothing in it.
func (n *node) addStep(kind, name, text string) {
	if !blank(text) {
		n.Steps = append(n.Steps, chat.Step{Kind: kind, Name: chat.Line(name, 200), Text: strings.Trim(text, "\r\n")})
	}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// paragraphs joins the texts that are not blank. A single one stays exactly as it is.
func paragraphs(texts ...string) string {
	texts = slices.DeleteFunc(slices.Clone(texts), blank)
	for i := 1; i < len(texts); i++ {
		texts[i-1], texts[i] = strings.TrimRight(texts[i-1], " \r\n"), strings.TrimLeft(texts[i], "\r\n")
	}
	return strings.Join(texts, "\n\n")
}
