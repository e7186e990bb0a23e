package cli

import (
	"cmp"
	"context"
	"maps"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"chathub/chat"
	"chathub/chat/backend"
	"chathub/chat/config"
	"chathub/ui"
	"chathub/ui/term"
)

// checkConfig also loads the configuration, for the checks that follow.
func (s *session) checkConfig(context.Context) (findings []finding) {
	if err := s.configure(); err != nil {
		s.config = nil
		return mistakes(err)
	}
	c := s.config
	info, err := os.Stat(c.Path)
	if err != nil {
		return []finding{found(fine, "there is no file, and none is needed; `chathub config init` writes one")}
	}
	findings = []finding{found(fine, "%s can be read", c.Path)}
	if err := ui.CheckKeys(c); err != nil {
		findings = mistakes(err)
	}
	for _, text := range c.Warnings {
		findings = append(findings, found(warning, "%s", text).mend("check its spelling and its [table]"))
	}
	if c.HoldsKey() && info.Mode().Perm()&0o044 != 0 {
		findings = append(findings, found(warning, "it holds a key, and other users may read it").mend("run `chmod 600 %s`", shellWord(c.Path)))
	}
	return findings
}

func mistakes(err error) (findings []finding) {
	for mistake := range strings.SplitSeq(err.Error(), "\n") {
		findings = append(findings, found(problem, "%s", mistake))
	}
	return findings
}

func (s *session) checkRepository(ctx context.Context) (findings []finding) {
	dir := s.config.RepoDir(s.config.User)
	if !s.hasRepo() {
		nearest := dir
		for _, err := os.Lstat(nearest); err != nil && nearest != filepath.Dir(nearest); _, err = os.Lstat(nearest) {
			nearest = filepath.Dir(nearest)
		}
		if err := unix.Access(nearest+"/.", unix.W_OK); err != nil {
			return []finding{found(problem, "%s cannot be made in %s (%v)", dir, nearest, err).mend("make that a writable folder, or set CHATHUB_HOME")}
		}
		return []finding{found(fine, "there is none yet; the first chat makes %s", dir)}
	}
	r, err := s.repo()
	if err != nil {
		return []finding{found(problem, "%v", err)}
	}
	for _, f := range r.Check(ctx) {
		status := problem
		if f.OK {
			status = fine
		}
		findings = append(findings, finding{Status: status, Text: f.Text, Mend: f.Mend})
	}
	return findings
}

func (s *session) checkBackends(ctx context.Context) (findings []finding) {
	s.meter.note("asking the backends for their models…", 400*time.Millisecond)
	defer s.meter.clear()
	model := s.config.Model
	if model == "" && s.opened != nil {
		model = cmp.Or(s.opened.RecentModels()...)
	}
	needed, _ := chat.SplitModel(strings.ToLower(model))
	offers := map[string]backend.Offer{}
	for _, offer := range s.backends.Offers(ctx) {
		offers[strings.ToLower(offer.Backend)] = offer
		settings := s.config.Backends[offer.Backend]
		switch {
		case offer.Backend == config.Echo:
		case offer.Err != nil && offer.Backend == "ollama" && needed != "ollama": // it is tried whether or not it is wanted
			findings = append(findings, found(warning, "%v", offer.Err))
		case offer.Err != nil:
			findings = append(findings, found(problem, "%v", offer.Err))
		case len(offer.Models) == 0 && settings.Type == "ollama":
			findings = append(findings, found(warning, "%s answers, but has no models", offer.Backend).mend("get one with `ollama pull`"))
		default:
			findings = append(findings, found(fine, "%s answers, with %s", offer.Backend, count(len(offer.Models), "model")))
		}
		if sendsKeyInClear(settings) {
			findings = append(findings, found(warning, "the key of %s crosses the network unencrypted", offer.Backend).mend("use https in its url"))
		}
	}
	if model == "" {
		findings = append(findings, found(fine, "no model is chosen yet; the app offers those it finds"))
	} else {
		findings = append(findings, s.checkModel(ctx, "new chats use", model, offers))
	}
	for _, name := range slices.Sorted(maps.Keys(s.config.Presets)) {
		if model := s.config.Presets[name].Model; model != "" {
			findings = append(findings, s.checkModel(ctx, "the preset "+name+" uses", model, offers))
		}
	}
	return findings
}

// checkModel says whether a model that something uses can be had.
func (s *session) checkModel(ctx context.Context, uses, model string, offers map[string]backend.Offer) finding {
	name, own := chat.SplitModel(model)
	b, err := s.backends.Get(name)
	offer, asked := offers[strings.ToLower(name)]
	if err == nil && !asked {
		_, err = b.Models(ctx) // it is not set up, and says what it lacks without contacting anything
	}
	switch listed := backend.FullName(offer.Backend, own); {
	case err != nil:
		return found(problem, "%s %s, but %v", uses, model, err)
	case offer.Err != nil:
		return found(warning, "%s %s, which cannot be checked until %s answers", uses, model, name)
	case slices.Contains(offer.Models, listed) || slices.Contains(offer.Models, listed+":latest"):
		return found(fine, "%s %s", uses, model)
	case s.config.Backends[offer.Backend].Type == "ollama":
		return found(problem, "%s %s, which %s does not have", uses, model, name).mend("get it with `ollama pull %s`, or pick one from `chathub models`", shellWord(own))
	}
	// Some servers answer to names that they do not list.
	return found(warning, "%s %s, which %s does not list", uses, model, name).mend("check it against `chathub models`")
}

func sendsKeyInClear(b config.Backend) bool {
	u, err := url.Parse(b.URL)
	if err != nil || u.Scheme != "http" || b.Key == "" && b.KeyCommand == "" {
		return false
	}
	return u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
}

func (s *session) checkTerminal(context.Context) (findings []finding) {
	name := os.Getenv("TERM")
	switch width, height := s.stdout.size(); {
	case name == "" || dumbTerminal():
		findings = append(findings, found(warning, "TERM is %q, so the app may be unable to draw", name).mend("use a full terminal, or `chathub ask`"))
	case !s.stdout.terminal:
		findings = append(findings, found(fine, "TERM is %s; its size is unknown, as the output is not a terminal", name))
	case width < 80 || height < 24:
		findings = append(findings, found(warning, "the window is %d×%d, so the app folds parts away", width, height).mend("make it 80×24 or more"))
	default:
		findings = append(findings, found(fine, "%s, %d×%d", name, width, height))
	}

	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))
	if !strings.Contains(strings.ReplaceAll(strings.ToLower(locale), "-", ""), "utf8") {
		findings = append(findings, found(warning, "the locale is %q, so tmux and editors may garble borders and Japanese", locale).
			mend("set LANG to a UTF-8 locale, such as C.UTF-8"))
	}

	// The shell reads the variable, so only a plain first word can be looked up.
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	program := strings.Fields(editor)[0]
	if _, err := exec.LookPath(program); err != nil && shellWord(program) == program {
		findings = append(findings, found(warning, "the editor %s is not installed", program).mend("set VISUAL or EDITOR to one that is"))
	} else {
		findings = append(findings, found(fine, "the editor is %s", editor))
	}
	return append(findings, found(fine, "copying goes through %s", term.CopyRoutes()))
}
