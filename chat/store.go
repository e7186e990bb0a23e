package chat

// Store keeps chats.
type Store interface {
	// Update calls edit with the stored chat, or nil if there is none, and makes the change that it returns
	// one durable commit. No other writer runs in between. A change that alters nothing makes no commit, and
	// Update then returns the current one.
	Update(id string, edit func(stored *Chat) (Change, error)) (commit string, err error)
	// Attachment returns the bytes stored under a digest.
	Attachment(sha256 string) ([]byte, error)
	// StartReply opens the journal of a reply, which also tells others that its prompt is being answered.
	StartReply(p Pending) (Journal, error)
	// Answering reports whether a live process has a journal open for that prompt. edit may call it.
	Answering(chat, prompt string) bool
}

// Action is the kind of a commit.
type Action string

// The actions. A message's commit has its role as the action.
const (
	ActionUser      Action = "user"
	ActionAssistant Action = "assistant"
	ActionImport    Action = "import"
	ActionRestore   Action = "restore"
	ActionFork      Action = "fork"
	ActionSwitch    Action = "switch"
	ActionUpdate    Action = "update"
	ActionDelete    Action = "delete"
	ActionExternal  Action = "external"
	ActionMerge     Action = "merge"
	ActionPurge     Action = "purge"
)

// Change is one commit to one chat.
type Change struct {
	Chat   *Chat // the new version; nil changes nothing
	Action Action
	Text   string // whose start becomes the subject
	Model  string // for the trailer of a reply
	Files  []File // attachments to store with it
}

// Journal keeps a reply as it streams, so that a kill loses none of it.
type Journal interface {
	Append(d Delta) error
	// Close ends the journal. Unless the reply was settled, the journal stays for the next start to recover.
	Close(settled bool)
}

// Pending heads a journal: the reply, as yet without text, and where it belongs.
type Pending struct {
	Chat  string  `json:"chat"`
	Title string  `json:"title"`
	Reply Message `json:"reply"` // its Parent is the prompt
}

// Recover is the change that saves what a dead process left, once the journal's text is added to p.Reply.
// It holds even if the chat or the prompt has gone meanwhile, and does nothing the second time.
func (p Pending) Recover(stored *Chat) Change {
	if stored == nil {
		stored = &Chat{Format: Format, ID: p.Chat, Title: p.Title, Created: p.Reply.Time}
	}
	if p.Reply.Silent() || stored.Has(p.Reply.ID) {
		return Change{}
	}
	p.Reply.Status = Interrupted
	c := stored.Through(p.Reply.Parent).Append(p.Reply)
	// The chat may have moved on since the kill, and then the old reply does not take its thread.
	if last := stored.Tree().Message(stored.Leaf()); last.ID != p.Reply.Parent && last.Time.After(p.Reply.Time) {
		c = c.Through(last.ID)
	}
	return messageChange(c, p.Reply)
}

func messageChange(c *Chat, m Message) Change {
	change := Change{Chat: c, Action: ActionUpdate, Text: m.gist(), Model: m.Model}
	if m.Role == User || m.Role == Assistant {
		change.Action = Action(m.Role)
	}
	return change
}
