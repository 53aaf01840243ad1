# CloudNativePG adds the Service weir-postgres-rw, and its authority in the Secret weir-postgres-ca.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: weir-postgres
spec:
  instances: 3
  storage:
    size: 100Gi
  postgresql:
    parameters:
      # Each of Weir's pods opens up to 11: its pool, and one for readiness.
      max_connections: '300'
    # A row that Weir has acknowledged, and a receipt, must outlive a failover.
    synchronous:
      method: any
      number: 1
  bootstrap:
    initdb:
      database: weir
      owner: weir_migrate
      secret:
        name: weir-database-migrate
  managed:
    # Each service logs in as its own role. With the roles in place, migrating needs no right to create them.
    roles:
      - { name: weir_capture, login: true, passwordSecret: { name: weir-database-capture } }
      - { name: weir_policy, login: true, passwordSecret: { name: weir-database-policy } }
      - { name: weir_exporter, login: true, passwordSecret: { name: weir-database-exporter } }
      - { name: weir_vault, login: true, passwordSecret: { name: weir-database-vault } }
      # For pg_dump. CloudNativePG takes back a membership that is not listed here.
      - { name: weir_backup, login: false }
      - name: weir_migrate
        login: true
        passwordSecret: { name: weir-database-migrate }
        inRoles: [weir_capture, weir_policy, weir_exporter, weir_vault, weir_backup]
