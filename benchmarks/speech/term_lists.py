"""Names and tools that a candidate might say, and others that nobody here says."""


def _listed(text):
    return [term.strip() for term in text.split(",")]


SAID = _listed("""
    Kubernetes, Terraform, PostgreSQL, TensorFlow, PyTorch, Grafana, Prometheus, Ansible, Kafka,
    RabbitMQ, Elasticsearch, Databricks, Snowflake, Jenkins, GitLab, Figma, Jira, Kotlin, Django,
    FastAPI, Redis, Cassandra, Istio, Datadog, Zendesk, HubSpot, NetSuite, Trendyol, Getir,
    Turkcell, Aselsan, Arcelik, Hepsiburada, Zalando, Klarna, Revolut, Infosys, Capgemini, Bilkent,
    Sabanci, Mehmet Demir, Zeynep Kaya, Priya Raman, Olumide, Kowalski, Spring Boot, Power BI,
    Vivavoce
""")

UNRELATED = _listed("""
    Angular, Airflow, Akamai, Alteryx, Amplitude, Apigee, Argo CD, Asana, Atlassian, AutoCAD,
    Azure, Babel, Bitbucket, Blazor, Bootstrap, BigQuery, Camunda, Canva, Celery, Chef, CircleCI,
    Citrix, ClickHouse, Clojure, Cloudflare, Cognos, Confluence, Consul, Couchbase, Cucumber,
    Cypress, Dart, Debian, Docker, Drupal, DynamoDB, Eclipse, Elixir, Ember, Envoy, Erlang, Excel,
    Express, Fargate, Firebase, Flask, Flink, Flutter, Fortran, Gatsby, Go, Gradle, GraphQL,
    Groovy, Hadoop, Haskell, Helm, Heroku, Hibernate, Hive, InDesign, Informatica, IntelliJ, Ionic,
    Java, JavaScript, Jest, Julia, JUnit, Jupyter, Keras, Keycloak, Kibana, Lambda, Laravel, Linux,
    Logstash, Looker, Lua, Magento, MariaDB, Marketo, MATLAB, Maven, Memcached, Miro, Mocha,
    MongoDB, MuleSoft, MySQL, Nagios, Neo4j, Netlify, Nginx, Node.js, Nomad, Notion, NumPy, Okta,
    OpenShift, Oracle, Pandas, Perl, Playwright, Postman, Presto, Puppet, Python, Qlik, Rails,
    React, Redshift, Redux, Revit, Ruby, Rust, SageMaker, Salesforce, SAP, Scala, Scrum, Selenium,
    Sentry, ServiceNow, Shopify, Sketch, Slack, SolidWorks, Solr, SonarQube, Spark, Splunk, SQLite,
    Stripe, Svelte, Swagger, Swift, Symfony, Tableau, Tailwind, Talend, Teradata, Tomcat, Trello,
    Twilio, TypeScript, Ubuntu, Unity, Vagrant, Vault, Vercel, VMware, Vue, Webpack, Word,
    WordPress, Workday, Xamarin, Zabbix, Zapier, Accenture, Akbank, Allianz, Bosch, Deloitte,
    Eczacibasi, Ericsson, Garanti, Havelsan, Huawei, Migros, Nestle, Papara, Pegasus, Roketsan,
    Siemens, Unilever, Vestel, Vodafone, Yemeksepeti, Ahmet Yilmaz, Ayse Celik, Chen Wei,
    Elif Sahin, Fatima, Giovanni, Hiroshi, Ivanov, Martinez, Nguyen, Okafor, Schneider, Bogazici,
    Hacettepe, Six Sigma, machine learning, Kanban, Monzo, Nokia, Toyota
""")
