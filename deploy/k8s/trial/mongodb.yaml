# Started and checked as in docker-compose.yml, which gives the reasons.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mongodb
spec:
  serviceName: mongodb
  selector:
    matchLabels: { app.kubernetes.io/name: mongodb }
  template:
    metadata:
      labels: { app.kubernetes.io/name: mongodb }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: mongodb
          image: mongo:8.0
          args:
            - sh
            - -ec
            - |
              (umask 077; head -c 48 /dev/urandom | base64 > /tmp/members.key)
              exec docker-entrypoint.sh mongod --replSet vivavoce --keyFile /tmp/members.key \
                --slowOpSampleRate 0 --oplogSize 256 --wiredTigerCacheSizeGB 0.5 --quiet
          env:
            - { name: HOME, value: /tmp }
            - { name: GLIBC_TUNABLES, value: glibc.pthread.rseq=1 }
            - { name: MONGO_INITDB_ROOT_USERNAME, value: vivavoce }
            - name: MONGO_INITDB_ROOT_PASSWORD
              valueFrom:
                secretKeyRef: { name: vivavoce, key: MONGODB_PASSWORD }
          ports:
            - { name: mongodb, containerPort: 27017 }
          resources:
            requests: { cpu: 100m, memory: 512Mi }
            limits: { memory: 1536Mi }
          startupProbe:
            exec:
              command:
                - mongosh
                - mongodb://mongodb-0/admin # The pod's own name: the service's waits for this probe.
                - --quiet
                - --eval
                - |
                  if (!db.hello().setName) {
                    db.auth(process.env.MONGO_INITDB_ROOT_USERNAME, process.env.MONGO_INITDB_ROOT_PASSWORD);
                    rs.initiate({_id: "vivavoce", members: [{_id: 0, host: "localhost:27017"}]});
                  }
                  quit(db.hello().isWritablePrimary ? 0 : 1);
            periodSeconds: 5
            timeoutSeconds: 20
            failureThreshold: 60
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data/db }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: mongodb
spec:
  selector: { app.kubernetes.io/name: mongodb }
  ports:
    - { name: mongodb, port: 27017 }
