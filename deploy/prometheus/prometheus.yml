# A sample. docs/metrics.md says how to make the token.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: duly
    # scheme: https
    authorization:
      credentials_file: duly-token
    static_configs:
      # List every node, and no load balancer: each has counters of its own.
      - targets: ["127.0.0.1:7700"]
