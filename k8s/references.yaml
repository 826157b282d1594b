# Tells Kustomize where a FlinkDeployment names an image or a ConfigMap.
images:
  - kind: FlinkDeployment
    path: spec/image
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - kind: FlinkDeployment
        path: spec/podTemplate/spec/volumes/configMap/name
