package cli

import "github.com/spf13/cobra"

func demoCommand(*app) *cobra.Command {
	return &cobra.Command{Use: "demo"}
}
