# Prometheus alert rules for dogwatch's /metrics page.
groups:
  - name: dogwatch
    rules:
      - alert: AgentAliveButFlat
        expr: |
          time() - dogwatch_last_event_timestamp_seconds < 1800
          and time() - dogwatch_last_progress_timestamp_seconds > 4 * 3600
          unless on (instance, agent) dogwatch_agent_verdict{verdict=~"idle|done|throttled|held|waiting"} == 1
        for: 10m
        annotations:
          summary: "{{ $labels.agent }} is alive, and has made nothing for four hours"
      - alert: PauseWaiting
        expr: dogwatch_pauses_open > 0
        for: 30m
