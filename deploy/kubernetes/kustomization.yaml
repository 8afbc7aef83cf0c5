# Three nodes on your PostgreSQL. They need the Secret that docs/install.md makes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml, service.yaml, disruption-budget.yaml]
images:
  - name: duly
    newName: registry.example.com/duly # where you pushed what deploy/Dockerfile builds
    newTag: v1.0.0
configMapGenerator:
  # Any flag of the server, as its variable. A change restarts the nodes in turn.
  - name: duly
    literals:
      - DULY_PUBLIC_URL=http://127.0.0.1:7700
      - DULY_LOG_FORMAT=json
