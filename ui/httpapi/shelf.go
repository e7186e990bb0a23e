package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"chathub/chat/config"
	"chathub/repo"
)

// shelf keeps the repositories of the latest users open, and no more of them than its limit.
type shelf struct {
	config *config.Config
	log    *slog.Logger
	limit  int

	life     context.Context // of the work that no request waits for
	end      context.CancelFunc
	borrowed sync.WaitGroup

	mu    sync.Mutex
	open  []*opened     // the least recently taken first
	freed chan struct{} // closed, and replaced, whenever one falls idle
}

// opened is one user's repository.
type opened struct {
	user    string
	holders int // guarded by the shelf's mutex

	once sync.Once
	repo *repo.Repo
	err  error

	starting       [32]sync.Mutex // see begin
	followsThreads atomic.Bool    // some client of this user names no chat
	woken          chan struct{}
	stopTending    func()
}

func newShelf(c *config.Config, log *slog.Logger) *shelf {
	s := &shelf{config: c, log: log, limit: maxOpen, freed: make(chan struct{})}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// start opens every repository once, in the background, which saves the replies that a killed server left. It ends
// with that of our own user, and gets it ready for clients that name no chat.
func (s *shelf) start() {
	users := s.config.Users()
	if i := slices.Index(users, s.config.User); i >= 0 {
		users = append(slices.Delete(users, i, i+1), s.config.User)
	}
	s.borrowed.Go(func() {
		for _, user := range users {
			o, err := s.take(s.life, user, patience)
			if s.report(s.life, user, err); err != nil {
				continue
			}
			if user == s.config.User {
				o.followsThreads.Store(true)
				o.wake()
			}
			s.release(o)
		}
	})
}

// take lends a user's repository until release. If the shelf is full of busy ones, it waits that long for a place.
func (s *shelf) take(ctx context.Context, user string, wait time.Duration) (*opened, error) {
	timeout := time.After(wait)
	for s.life.Err() == nil {
		o, evicted, freed := s.place(user)
		if evicted != nil {
			s.report(s.life, evicted.user, evicted.close())
		}
		if o != nil {
			if o.once.Do(func() { o.err = s.load(o) }); o.err != nil {
				s.release(o)
				return nil, o.err
			}
			return o, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeout:
			busy := refuse(http.StatusServiceUnavailable, "server_busy", "chathub is answering %d users at once, which is its limit: try again", s.limit)
			busy.retryAfter = time.Second
			return nil, busy
		}
	}
	return nil, errStopping
}

// place finds or makes the user's place, which may be that of an idle one. If there is none, freed says when to look again.
func (s *shelf) place(user string) (o, evicted *opened, freed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, nil, s.life.Done()
	}
	o = &opened{user: user, woken: make(chan struct{}, 1)}
	if i := slices.IndexFunc(s.open, func(o *opened) bool { return o.user == user }); i >= 0 {
		o = s.open[i]
		s.open = slices.Delete(s.open, i, i+1)
	} else if len(s.open) >= s.limit {
		if i = slices.IndexFunc(s.open, func(o *opened) bool { return o.holders == 0 }); i < 0 {
			return nil, nil, s.freed
		}
		evicted = s.open[i]
		s.open = slices.Delete(s.open, i, i+1)
	}
	s.open = append(s.open, o)
	o.holders++
	s.borrowed.Add(1)
	return o, evicted, nil
}

// release forgets a repository that would not open, so that the next request tries again.
func (s *shelf) release(o *opened) {
	defer s.borrowed.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.err != nil {
		s.open = slices.DeleteFunc(s.open, func(other *opened) bool { return other == o })
	}
	if o.holders--; o.holders == 0 {
		close(s.freed)
		s.freed = make(chan struct{})
	}
}

func (s *shelf) load(o *opened) (err error) {
	dir := s.config.RepoDir(o.user)
	// Where file names ignore case, as on macOS, the folder that answers to this id may be somebody else's.
	if _, err := os.Stat(dir); err == nil && o.user != s.config.User {
		if entries, err := os.ReadDir(s.config.Home); err == nil &&
			!slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == o.user }) {
			return refuse(http.StatusBadRequest, "invalid_user", "cannot use %q as a user: this disk cannot tell it from another user's name", o.user)
		}
	}
	if o.repo, err = repo.Open(dir, o.user); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.life)
	var tending sync.WaitGroup
	tending.Go(func() { s.tend(ctx, o) })
	o.stopTending = func() { cancel(); tending.Wait() }
	return nil
}

// tend does what a turn leaves to be done, off its path: it indexes the chat, and packs when that is due.
func (s *shelf) tend(ctx context.Context, o *opened) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.woken:
		}
		if o.followsThreads.Load() {
			s.report(ctx, o.user, o.repo.IndexThreads(ctx))
		}
		s.report(ctx, o.user, o.repo.Maintain(ctx))
	}
}

func (o *opened) wake() {
	select {
	case o.woken <- struct{}{}:
	default:
	}
}

// report logs a failure that no client will hear of, unless the work was only called off.
func (s *shelf) report(ctx context.Context, user string, err error) {
	if err != nil && ctx.Err() == nil {
		s.log.Error("cannot look after a repository", "user", user, "cause", err.Error())
	}
}

func (o *opened) close() error {
	o.stopTending()
	return o.repo.Close()
}

// close waits for every turn to be saved.
func (s *shelf) close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.borrowed.Wait()
	errs := make([]error, len(s.open))
	var closing sync.WaitGroup
	for i, o := range s.open {
		closing.Go(func() { errs[i] = o.close() })
	}
	closing.Wait()
	return errors.Join(errs...)
}
