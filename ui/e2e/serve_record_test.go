package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
	"chathub/repo/repotest"
)

func TestServeRecordsOnlyWhatIsNewAndBranchesOnAChange(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"", "x"} {
		t.Run("named "+name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			backend, e := m.startBackend(), m.serve().with("X-Chathub-Chat", name)
			id := e.say("A")
			if name != "" && id != chat.Digest([]byte("open-webui:x"))[:16] {
				t.Errorf("the id is %s", id)
			}
			e.say("A", " Reply 1\n", "B")
			m.holds(id, "A > Reply 1 > B > Reply 2", "")
			e.say("A", "Reply 1", "B") // regenerated
			m.holds(id, "A > Reply 1 > B > Reply 3", "Reply 2")
			e.say("A", "Reply 1", "C") // edited
			m.holds(id, "A > Reply 1 > C > Reply 4", "B > Reply 2 > Reply 3")
			e.say("A", "Reply 1", "B", "Reply 2", "D") // back on an old branch
			e.say("D", "Reply 5", "E")                 // with the oldest messages dropped
			if got := backend.Last().Thread(); len(got) != 3 {
				t.Errorf("the model got %q", got)
			}
			m.holds(id, "A > Reply 1 > B > Reply 2 > D > Reply 5 > E > Reply 6", "Reply 3 > C > Reply 4")
			if len(m.subjects()) != 11 || len(m.recorded()) != 1 {
				t.Errorf("the commits are %q", m.subjects())
			}
			m.checkClean()
		})
	}
}

func TestAThreadWithNoNameFindsItsChatAfterARestartAndAHandEdit(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	e := m.serve()
	first, second := e.say("Hello"), e.say("Hello")
	e.stop()
	if first == second {
		t.Fatal("a first prompt that was answered before did not start a new chat")
	}
	path := filepath.Join(m.dir, m.git("ls-files", "*"+second+".json"))
	data, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.Replace(string(data), "Reply 2", "Mended", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	m.git("commit", "--quiet", "--all", "--message", "Mend a reply")
	if err := os.RemoveAll(filepath.Join(m.dir, ".git", "chathub")); err != nil {
		t.Fatal(err)
	}

	e = m.serve()
	e.say("Hello", "Reply 1", "One")
	e.say("Hello", "Mended", "Two")
	third := e.say("Hello", "Said elsewhere", "Three")
	m.holds(first, "Hello > Reply 1 > One > Reply 3", "")
	m.holds(second, "Hello > Mended > Two > Reply 4", "")
	m.holds(third, "Hello > Said elsewhere > Three > Reply 5", "")
}

func TestChatsThatBeginAlikeStayApart(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	backend, e := m.startBackend(), m.serve()
	// A program that shows the model an example before each question.
	one, two := e.say("cat", "猫", "dog"), e.say("cat", "猫", "bird")
	m.holds(one, "cat > 猫 > dog > Reply 1", "")
	m.holds(two, "cat > 猫 > bird > Reply 2", "")
	if again := e.say("cat", "猫", "dog"); again != one {
		t.Error("the same request again is not a regeneration")
	}

	// A model that always greets in the same way.
	backend.Script(backendtest.Say("Hi"))
	backend.Script(backendtest.Say("Hi"))
	one, two = e.say("Hello"), e.say("Hello")
	if got := []string{e.say("Hello", "Hi", "Tea?"), e.say("Hello", "Hi", "Coffee?")}; !slices.Contains(got, one) || !slices.Contains(got, two) {
		t.Errorf("%s and %s went on in %q", one, two, got)
	}
}

func TestTheSameWordsWithAnotherPictureAreAnotherPrompt(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	e := m.serve().with("X-Chathub-Chat", "pets")
	for _, pixels := range []string{"cat", "cat", "dog"} {
		e.post("/chat/completions", `{"model": "openai/small", "messages": [{"role": "user", "content": [
			{"type": "text", "text": "What?"}, {"type": "image_url", "image_url": {"url": "`+pictureURL(pixels)+`"}}]}]}`)
	}
	m.holds(chat.ImportedID("open-webui", "pets"), "What? > Reply 3", "What? > Reply 1 > Reply 2")
}

func TestTwoModelsAskedAtOnceAnswerOnePrompt(t *testing.T) {
	t.Parallel()
	m, gate := newMachine(t), backendtest.NewGate()
	m.startBackend().Script(backendtest.Say("Slow"), gate.Hold)
	e := m.serve().with("X-OpenWebUI-Chat-Id", "both")
	slow := e.stream(completionOf("openai/large", "Which?"))
	id := e.say("Which?")
	gate.Release()
	if _, err := restOf(slow); err != nil {
		t.Fatal(err)
	}
	m.holds(id, "Which? > Slow", "Reply 2")
}

func TestAChatIsNamedByItsOwnID(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	e := m.serve()
	id := e.say("A")
	e.with("X-Chathub-Chat", id, "X-OpenWebUI-Chat-Id", "other").say("B")
	m.holds(id, "B > Reply 2", "A > Reply 1")

	odd := e.with("X-Chathub-Chat", "../../旅 plan").say("C")
	if c := m.holds(odd, "C > Reply 3", ""); c.Source.ID != "../../旅 plan" || len(m.recorded()) != 2 {
		t.Errorf("the chat is %+v", c)
	}
	e.with("X-Chathub-Chat", strings.Repeat("n", 256)).refuses(400, "255 bytes", helloRequest)
	m.checkClean()
}

func TestServeContinuesARepositoryOfTheFirstChatHubInPlace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	old := m.repoOf(webUIUser)
	m.write(".chathub/"+webUIUser+"/"+webUIChat+".json", `{"messages": [{"role": "system", "content": "Be brief."},
		{"role": "user", "content": [{"type": "text", "text": "\u4eac\u90fd?"}]}, {"role": "assistant", "content": "Yes."}]}`)
	old.git("init", "--quiet", "--initial-branch=master")
	old.git("add", ".")
	old.git("commit", "--quiet", "--message", "Update chat "+webUIChat)

	m.serve().with("X-OpenWebUI-User-Id", webUIUser, "X-OpenWebUI-Chat-Id", webUIChat).post("/chat/completions",
		`{"model": "openai/small", "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "京都?"},
		{"role": "assistant", "content": "Yes."}, {"role": "user", "content": "When?"}]}`)
	old.holds(webUIChat, "Be brief. > 京都? > Yes. > When? > Reply 1", "")
	if files := old.git("ls-tree", "-r", "--name-only", "master"); files != webUIChat+".json" || len(old.subjects()) != 3 {
		t.Errorf("the repository has %q after %q", files, old.subjects())
	}
	old.checkClean()
}

// A client keeps several chats, and at random goes on, regenerates or edits. Each message must be saved just once.
func TestServeRecordsAnyWalkThroughChatsExactlyOnce(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	server, random := m.serve(), rand.New(rand.NewPCG(7, 7))
	type client struct {
		name, id string
		threads  [][]string // every one that it has been shown
	}
	clients, messages := []*client{{name: "a"}, {name: "b"}, {}, {}, {}}, 0
	for turn := 1; turn <= 60; turn++ {
		c := clients[random.IntN(len(clients))]
		var thread []string
		if c.id != "" {
			from := c.threads[random.IntN(len(c.threads))]
			thread = slices.Clone(from[:2+random.IntN(len(from)-1)])
		}
		if len(thread)%2 == 0 {
			thread, messages = append(thread, fmt.Sprint("Prompt ", turn)), messages+1
		}
		id := server.with("X-Chathub-Chat", c.name).say(thread...)
		if c.id != "" && id != c.id {
			t.Fatalf("%q went to %s, not to %s", thread, id, c.id)
		}
		c.id, c.threads, messages = id, append(c.threads, append(thread, fmt.Sprint("Reply ", turn))), messages+1
	}
	chats, saved := m.recorded(), 0
	for _, c := range clients {
		saved += len(chats[c.id].All())
		if !slices.EqualFunc(chats[c.id].Messages, c.threads[len(c.threads)-1], func(m chat.Message, text string) bool { return m.Content == text }) {
			t.Errorf("the thread of %s is %+v", c.id, chats[c.id].Messages)
		}
	}
	if saved != messages || len(m.subjects()) != messages {
		t.Errorf("%d messages became %d, in %d commits", messages, saved, len(m.subjects()))
	}
	m.checkClean()
}

func TestServeKeepsARepositoryPacked(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	e := m.serve()
	e.say("First")
	// Thousands of small objects, as months of turns leave.
	var paths strings.Builder
	for i := range 3500 {
		paths.WriteString(m.write(fmt.Sprint("objects/", i), fmt.Sprint(i)) + "\n")
	}
	store := repotest.Command(m.dir, "hash-object", "-w", "--stdin-paths")
	store.Stdin = strings.NewReader(paths.String())
	repotest.Run(t, store)

	e.say("Second")
	eventually(t, "the loose objects are packed", func() bool { return strings.HasPrefix(m.git("count-objects"), "0 objects") })
	e.say("Third")
	e.stop()
	m.checkClean()
}
