package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/gitstore"
)

// markers is a set of purged chats, each by the path of its marker.
type markers map[string]bool

func (m markers) has(id string) bool { return id != "" && m[repo.PurgeMarker(id)] }

func (m markers) within(other markers) bool {
	for marker := range m {
		if !other[marker] {
			return false
		}
	}
	return true
}

func markersAt(git *gitstore.Store, commit hash) (markers, error) {
	tree, err := git.TreeOf(commit)
	if err != nil {
		return nil, err
	}
	found := markers{}
	dir, err := git.Lookup(tree, strings.TrimSuffix(repo.PurgedDir, "/"))
	if errors.Is(err, gitstore.ErrNotFound) || err == nil && !dir.IsDir() {
		return found, nil
	} else if err != nil {
		return nil, err
	}
	entries, err := git.Tree(dir.Hash)
	for _, e := range entries {
		if e.IsFile() {
			found[repo.PurgedDir+e.Name] = true
		}
	}
	return found, err
}

// expectPurged comes before a fetch. If the remote has yet to hear of a purge, the fetch brings the chat back to
// this disk, and it must be erased again however the sync ends.
func (s *syncing) expectPurged() error {
	var sides [2]markers
	for i, ref := range []string{"HEAD", s.link.tracking()} {
		commit, err := s.git.Ref(ref)
		if err != nil {
			return err
		}
		if sides[i], err = markersAt(s.git, commit); err != nil {
			return err
		}
	}
	if sides[0].within(sides[1]) {
		return nil
	}
	return oweErasing(s.git)
}

// meetPurges returns the purge that has to come before merging theirs, with the person's consent, or nil if
// neither history holds a chat that the other has purged.
func (s *syncing) meetPurges(ctx context.Context, theirs hash) (*purging, error) {
	ours, err := s.git.Head()
	if err != nil {
		return nil, err
	}
	here, err := markersAt(s.git, ours)
	if err != nil {
		return nil, err
	}
	all, err := markersAt(s.git, theirs)
	if err != nil {
		return nil, err
	}
	news := !all.within(here)
	if maps.Copy(all, here); len(all) == 0 {
		return nil, nil
	}
	p := newPurging(s.repo, s.link, all)
	if !news {
		// The history that we share is clean, but a `git pull` by hand can bring a purged chat into either side.
		if found, err := p.survey.differIn(ctx, ours, theirs); err != nil || !found {
			return nil, err
		}
	}
	if err := p.survey.add(ctx, ours, theirs); err != nil {
		return nil, err
	}
	if ours.IsZero() && !p.survey.holds(theirs) {
		return nil, nil // a new machine has nothing to erase
	}
	if err := s.askToPurge(p, ours, theirs, here); err != nil {
		return nil, err
	}
	return p, p.begin()
}

// askToPurge asks about each chat that is to be erased, but for those that were purged here already.
func (s *syncing) askToPurge(p *purging, ours, theirs hash, here markers) error {
	chats := p.survey.lastVersions(ours)
	p.erased = len(chats)
	for id, v := range p.survey.lastVersions(theirs) {
		if _, listed := chats[id]; !listed && !here.has(id) {
			chats[id] = v
		}
	}
	if len(chats) == 0 {
		return nil
	}
	turns, err := s.unsyncedTurns(p.survey, ours)
	if err != nil {
		return err
	}
	var losses []string
	for _, id := range slices.Sorted(maps.Keys(chats)) {
		title := id
		if c, _, err := chats[id].read(s.git); err != nil {
			return err
		} else if c != nil {
			title = c.Title
		}
		losses = append(losses, fmt.Sprintf("%s, with %s", quote(title), count(turns[id], "unsynced turn")))
	}
	loss := strings.Join(losses, "; ")
	if s.confirm("Another machine has purged " + count(len(chats), "chat") + ". Purging here too erases for good " + loss +
		". All your other work stays. Purge?") {
		return nil
	}
	return errors.Join(writeState(s.git, waitingFile, true), unconsented("a purge from another machine is waiting, so nothing was merged or pushed. It erases "+
		loss+". To agree, "+s.howToConsent()))
}

// unsyncedTurns counts, for each purged chat, the turns that have never left this machine.
func (s *syncing) unsyncedTurns(v *survey, ours hash) (map[string]int, error) {
	synced, err := s.git.Ref(s.link.tracking())
	if err != nil {
		return nil, err
	}
	ahead, err := s.git.Ahead(ours, synced)
	if err != nil {
		return nil, err
	}
	added := map[string]map[string]chat.Message{}
	for _, commit := range ahead {
		n := v.nodes[commit]
		if n == nil || len(n.parents) > 1 {
			continue
		}
		for _, c := range n.changes {
			if added[c.id] == nil {
				added[c.id] = map[string]chat.Message{}
			}
			if err := s.addMessages(added[c.id], c); err != nil {
				return nil, err
			}
		}
	}
	turns := map[string]int{}
	for id, messages := range added {
		for _, m := range messages {
			// A turn starts with a prompt, or with another reply to an old one.
			if _, answersNew := messages[m.Parent]; m.Role == chat.User || m.Role == chat.Assistant && !answersNew {
				turns[id]++
			}
		}
	}
	return turns, nil
}

// addMessages notes the messages that an edit brought.
func (s *syncing) addMessages(to map[string]chat.Message, e edit) error {
	before, _, err := e.old.read(s.git)
	if err != nil {
		return err
	}
	after, _, err := e.new.read(s.git)
	if after == nil {
		return err
	}
	var had chat.Tree
	if before != nil {
		had = before.Tree()
	}
	for _, m := range after.All() {
		if !had.Has(m.ID) {
			to[m.ID] = chat.Message{Role: m.Role, Parent: m.Parent}
		}
	}
	return nil
}

func quote(title string) string { return `"` + chat.Line(title, 80) + `"` }
