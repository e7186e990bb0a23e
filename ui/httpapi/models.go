package httpapi

import (
	"net/http"
	"strings"
)

type model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
	// Pipeline has Open WebUI name the user in the body, and call the inlet. Other clients pass over it.
	Pipeline struct {
		Type string `json:"type"`
	} `json:"pipeline"`
}

// listModels leaves out a backend that does not answer, so that the others can still be used.
func (s *Server) listModels(c *call) error {
	list := struct {
		Object string  `json:"object"`
		Data   []model `json:"data"`
	}{Object: "list"}
	var silent []string
	for _, offer := range s.backends.Offers(c.r.Context()) {
		if offer.Err != nil {
			silent = append(silent, offer.Backend)
		}
		for _, name := range offer.Models {
			m := model{ID: name, Object: "model", OwnedBy: offer.Backend}
			m.Pipeline.Type = "pipe"
			list.Data = append(list.Data, m)
		}
	}
	if len(silent) > 0 {
		c.note("no_answer_from", strings.Join(silent, ","))
	}
	return c.respond(http.StatusOK, list)
}
