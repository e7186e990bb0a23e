package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/chat/config"
	"chathub/repo"
)

func init() { register(newAskCommand) }

// askFlags say what turn to take.
type askFlags struct {
	model, chat, preset        string
	system                     *string // nil leaves the chat's as it is
	attach                     []string
	latest, retry, fit, noSave bool
}

func newAskCommand(s *session) *cobra.Command {
	var f askFlags
	var system string
	cmd := mark(&cobra.Command{
		Use:   "ask [PROMPT]",
		Short: "Take one turn, and print the reply as it comes",
		Long: `Take one turn, and print the reply as it comes: as Markdown on a terminal, and as plain text to a pipe.
Piped input is added to the prompt. The prompt is saved before it is sent.`,
		Example: `  chathub ask -m ollama/gemma2:9b "Why is the sky blue?"
  chathub ask -c "And at sunset?"
  git diff | chathub ask "Review this change"
  chathub ask --retry -m openai/gpt-4.1`,
		Args:              takes("[PROMPT]"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("system") {
				f.system = &system
			}
			turn, err := s.planTurn(cmd.Context(), f, strings.Join(args, ""))
			if err != nil {
				return err
			}
			return s.ask(cmd.Context(), turn, f.fit)
		},
	}, hasJSON)
	flags := cmd.Flags()
	flags.VarP((*word)(&f.model), "model", "m", "answer with `MODEL`, given as backend/model")
	flags.BoolVarP(&f.latest, "continue", "c", false, "continue the latest chat")
	flags.Var((*word)(&f.chat), "chat", "continue `CHAT`")
	flags.StringVar(&system, "system", "", "set the chat's system prompt to `TEXT`")
	flags.Var((*word)(&f.preset), "preset", "use the model, system prompt and parameters of the preset `NAME`")
	flags.StringArrayVar(&f.attach, "attach", nil, "send a text `FILE` or an image with the prompt; may be repeated")
	flags.BoolVar(&f.retry, "retry", false, "answer the last prompt again, of the latest chat or of --chat")
	flags.BoolVar(&f.fit, "fit", false, "if the chat is too long, send only the newest turns that fit")
	flags.BoolVar(&f.noSave, "no-save", false, "store nothing")
	completeFlag(cmd, "model", s.completeModels)
	completeFlag(cmd, "chat", s.completeAnyChat)
	completeFlag(cmd, "preset", s.completePresets)
	completeFlag(cmd, "system", cobra.NoFileCompletions)
	return cmd
}

// planTurn works out the turn that the command line asks for. It writes nothing, and reads stdin only once the
// flags are known to be good.
func (s *session) planTurn(ctx context.Context, f askFlags, prompt string) (turn chat.Turn, err error) {
	switch {
	case f.latest && f.chat != "":
		return turn, usagef("-c and --chat both name the chat to continue: give one of them")
	case f.retry && (prompt != "" || len(f.attach) > 0):
		return turn, usagef("--retry answers the last prompt again, so it takes no PROMPT or --attach")
	}
	preset, err := s.findPreset(f.preset)
	if err != nil {
		return turn, err
	}
	turn = chat.Turn{Unsaved: f.noSave, Set: func(c *chat.Chat) {
		if f.preset != "" {
			c.System, c.Params = preset.System, preset.Params
		}
		if f.system != nil {
			c.System = *f.system
		}
	}}
	if !f.retry {
		if turn.Add, turn.Files, err = readPrompt(ctx, prompt, f.attach); err != nil {
			return turn, err
		}
	}
	if turn.Chat, err = s.chatToContinue(ctx, f); err != nil {
		return turn, err
	}
	if turn.Model = cmp.Or(f.model, preset.Model, turn.Chat.Model, s.config.Model); turn.Model == "" {
		turn.Model, err = s.lastModel(ctx)
	}
	return turn, err
}

func (s *session) findPreset(name string) (config.Preset, error) {
	names := slices.Sorted(maps.Keys(s.config.Presets))
	i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	switch preset, exact := s.config.Presets[name]; {
	case name == "" || exact:
		return preset, nil
	case i >= 0:
		return s.config.Presets[names[i]], nil
	case len(names) == 0:
		return preset, fmt.Errorf("there is no preset %q: add one under [presets.NAME] in %s", name, s.config.Path)
	default:
		return preset, fmt.Errorf("there is no preset %q: choose one of %s", name, strings.Join(names, ", "))
	}
}

// chatToContinue returns a chat whose thread ends where the turn begins.
func (s *session) chatToContinue(ctx context.Context, f askFlags) (*chat.Chat, error) {
	if f.chat == "" && !f.latest && !f.retry {
		return chat.New(), nil
	}
	r, err := s.repo()
	if err != nil {
		return nil, err
	}
	if f.chat == "" {
		latest, err := r.List(ctx, repo.ListQuery{Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(latest) == 0 {
			return nil, errors.New("there is no chat to continue yet: start one with `chathub ask PROMPT`")
		}
		f.chat = latest[0].ID
	}
	_, c, err := s.loadChat(ctx, f.chat, "")
	if err != nil || !f.retry {
		return c, err
	}
	for _, m := range slices.Backward(c.Messages) {
		if m.Role == chat.User {
			return c.Through(m.ID), nil
		}
	}
	return nil, fmt.Errorf("chat %s has no prompt to answer again", c.ID)
}

// lastModel is the model that answered last. With none, its error offers those that can be found.
func (s *session) lastModel(ctx context.Context) (string, error) {
	if s.hasRepo() {
		r, err := s.repo()
		if err != nil {
			return "", err
		}
		if recent := r.RecentModels(); len(recent) > 0 {
			return recent[0], nil
		}
	}
	const advice, most = "no model is chosen yet: name one with -m, and it is remembered", 12
	models, _ := s.findModels(ctx) // a backend that is down has none to offer
	if len(models) == 1 {
		return "", errors.New(advice + ".\nNone was found: start Ollama and `ollama pull` one, or set a key such as OPENAI_API_KEY. " +
			"To try chathub without one, use `-m echo`")
	}
	if len(models) > most {
		models = append(models[:most], "and more: `chathub models` lists them")
	}
	return "", errors.New(advice + ". These were found:\n  " + strings.Join(models, "\n  "))
}
