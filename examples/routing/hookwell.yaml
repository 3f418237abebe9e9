# Five common jobs, with no service in between. docs/recipes.md explains them.

sources:
  - name: Stripe
    vendor: stripe
    secret: { env: STRIPE_WEBHOOK_SECRET }

  - name: GitHub
    vendor: github
    secret: { env: GITHUB_WEBHOOK_SECRET }

  - name: Twilio
    vendor: twilio
    secret: { env: TWILIO_AUTH_TOKEN }
    public_url: https://hooks.example.com
    path: /sms
    response:
      status: 200
      content_type: text/xml
      body: <Response><Message>Thanks, we will be in touch.</Message></Response>

routines:
  - name: Large invoices
    trigger: &invoices { type: subscription, source: Stripe, event_types: [invoice.*] }
    filters:
      # Stripe counts in cents.
      - &large { pointer: /data/object/amount_due, op: gt, value: 50000 }
    target: { type: http, url: 'https://billing.example.com/review' }

  - name: Other invoices
    trigger: *invoices
    filters:
      - not: *large
    target: { type: http, url: 'https://books.example.com/invoices' }

  - name: Deploy main
    trigger: { type: subscription, source: GitHub, event_types: [push] }
    filters:
      - { pointer: /ref, value: refs/heads/main }
    debounce: { wait_s: 30, by: /repository/id }
    transform: { file: deploy.js }
    target: { type: http, url: 'https://deploy.example.com/repositories' }

  - name: Failed workflows
    trigger: { type: subscription, source: GitHub, event_types: [workflow_run] }
    filters:
      - { pointer: /action, value: completed }
      - { pointer: /workflow_run/conclusion, op: in, value: [failure, timed_out] }
    transform: |
      export default ({ data: { repository, workflow_run: run } }) => ({
        body: `${run.name} failed on ${run.head_branch} in ${repository.full_name}: ${run.html_url}`,
      });
    target: { type: http, format: slack, secret_url: { env: SLACK_WEBHOOK_URL } }

  - name: Text messages
    trigger: { type: subscription, source: Twilio }
    transform: |
      export default ({ data }) => ({ body: { from: data.From, text: data.Body } });
    target: { type: http, url: 'https://support.example.com/messages' }

  - name: Page us
    trigger: alert
    target:
      type: http
      format: pagerduty
      url: https://events.pagerduty.com/v2/enqueue
      routing_key: { env: PAGERDUTY_ROUTING_KEY }
