package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/app/demo"
	"github.com/duly-scheduler/duly/internal/app/server"
)

func demoCommand(a *app) *cobra.Command {
	config := demo.Config{Out: a.stdout, Version: buildVersion()}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run a server with sample data and a sample receiver",
		Long: `Run a server with a sample receiver and the five jobs of the manual, which come due within seconds, all on loopback.
Unless --db is given, nothing is kept afterwards.`,
		Example: `
duly demo
duly demo --db postgres://localhost/duly_demo`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			config.Log, err = (logFlags{level: "error", format: "text"}).logger(a.stderr)
			if err != nil {
				return err
			}
			config.AdminToken = adminToken()
			config.Command = os.Args[0]
			if strings.Contains(config.Command, "go-build") {
				config.Command = "go run ./cmd/duly"
			}
			return demo.Run(cmd.Context(), config)
		},
	}
	// DULY_DB is not read: it may well name a store in real use.
	cmd.Flags().StringVar(&config.DB, "db", "", "keep the samples in this SQLite `FILE` or postgres:// URL")
	cmd.Flags().StringVar(&config.Listen, "listen", server.DefaultListen, "the loopback `ADDRESS` to listen on")
	return cmd
}
