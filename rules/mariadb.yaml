# mariadb-operator
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: mariadb}
spec:
  group: k8s.mariadb.com
  kinds: [MariaDB, MaxScale, Database, User, Grant, Connection]
  description: Ready=True
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') == 'Failed')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
---
apiVersion: flux-deps.io/v1alpha1
kind: ReadinessRule
metadata: {name: mariadb-job}
spec:
  group: k8s.mariadb.com
  kinds: [Backup, Restore, SqlJob]
  description: Complete=True without a failure, or it is on a schedule
  # A failed job is Complete=True too, and only the message tells a failed CronJob from a scheduled one.
  failed: |-
    status.conditions.exists(c, c.type == 'Complete' &&
      (c.?reason.orValue('') in ['Failed', 'JobFailed'] || c.?message.orValue('') == 'Failed'))
  current: |-
    status.conditions.exists(c, c.type == 'Complete' && c.status == 'True') ||
    status.conditions.exists(c, c.type == 'Complete' && c.?reason.orValue('') in ['CronJobScheduled', 'CronJobRunning'])
