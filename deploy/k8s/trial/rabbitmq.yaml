# It keeps no data: the orchestrator publishes a lost step again.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rabbitmq
spec:
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: rabbitmq }
  template:
    metadata:
      labels: { app.kubernetes.io/name: rabbitmq }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: rabbitmq
          image: rabbitmq:4.2
          env:
            - { name: RABBITMQ_DEFAULT_USER, value: vivavoce }
            - name: RABBITMQ_DEFAULT_PASS
              valueFrom:
                secretKeyRef: { name: vivavoce, key: RABBITMQ_PASSWORD }
            # Three hours, which is longer than a step may take.
            - name: RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS
              value: -rabbit consumer_timeout 10800000
          ports:
            - { name: amqp, containerPort: 5672 }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          readinessProbe:
            tcpSocket: { port: amqp }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/rabbitmq }
      volumes:
        - name: data
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: rabbitmq
spec:
  selector: { app.kubernetes.io/name: rabbitmq }
  ports:
    - { name: amqp, port: 5672 }
