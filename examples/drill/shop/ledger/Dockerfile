FROM python:3.11-slim
RUN pip install psycopg2-binary confluent-kafka
WORKDIR /app
COPY . .
CMD ["python3", "ledger.py"]
