// A Qt assistant with a slow tool, an approval, Stop and a saved chat. Nothing holds up its window.
// usage: window PROVIDER URL MODEL CHAT_FILE
#include <QtWidgets>
#include <iostream>
#include <lbstream/chat_agent.hpp>
#include <thread>

using namespace lbstream;

using Run = std::shared_ptr<AgentEventStream>;

// This is all the glue between a run and Qt's loop.
static Run watch(AgentEventStream started, QObject *parent, std::function<void(const AgentEvent &)> show) {
    const Run run = std::make_shared<AgentEventStream>(std::move(started));
    auto *notifier = new QSocketNotifier(run->fd(), QSocketNotifier::Read, parent);
    QObject::connect(notifier, &QSocketNotifier::activated, notifier, [=] {
        for (const auto &item : run->poll()) show(*item);
        if (run->state() == StreamState::NeedInput) return;
        notifier->setEnabled(false);
        notifier->deleteLater();
    });
    return run;
}

struct Share {
    std::string symbol;
};
LB_FIELDS(Share, (symbol, "The ticker, such as ACME.US"));

static std::string slow_quote(const Share &share) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    return share.symbol + " costs $48.20"; // A made-up price.
}

int main(int argc, char **argv) {
    QApplication application(argc, argv);
    if (argc != 5) {
        std::cerr << "usage: window PROVIDER URL MODEL CHAT_FILE\n";
        return 2;
    }
    ChatAgent agent(Provider(argv[1]).set_url(argv[2]), argv[3]);
    agent.add_tool<Share>("get_quote", "The price of a share", on_thread(slow_quote));

    agent.settings().set_tool_policy("get_quote", ToolPolicy::Ask);
    StreamError error;
    if (std::filesystem::exists(argv[4])) {
        auto saved = History::open(argv[4], &error);
        if (!saved) {
            std::cerr << error.message << '\n';
            return 1;
        }
        agent.history() = std::move(*saved);
    }

    QWidget window;
    auto *layout = new QVBoxLayout(&window);
    auto *chat = new QPlainTextEdit;
    auto *line = new QLineEdit;
    auto *stop = new QPushButton("Stop");
    chat->setReadOnly(true);
    for (QWidget *widget : QWidgetList{chat, line, stop}) layout->addWidget(widget);

    const auto write = [&](const std::string &text) {
        chat->moveCursor(QTextCursor::End);
        chat->insertPlainText(QString::fromStdString(text));
    };
    for (const HistoryMessage &message : agent.history().view().messages) {
        for (const MessagePart &part : message.parts) {
            if (part.kind == MessagePartKind::Text) write(part.text + "\n");
        }
    }

    Run run;
    const auto ask_approval = [&](const InputRequiredPayload &question) {
        const QString text = QString::fromStdString(question.message + "\n" + question.input_json);
        auto *box = new QMessageBox(QMessageBox::Question, "", text, QMessageBox::Yes | QMessageBox::No, &window);
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        QObject::connect(box, &QDialog::finished,
                         [run, id = question.id](int answer) { run->add_approval(id, answer == QMessageBox::Yes); });
        box->open();
    };
    const auto show = [&](const AgentEvent &event) {
        if (event.text_delta) write(event.text_delta->delta);
        if (event.tool_result) write("\n[" + event.tool_result->result.content + "]\n");
        if (event.input_required) ask_approval(*event.input_required);
        if (event.error) write("\n" + event.error->message);
        if (event.complete && event.complete->result.stop_reason != StopReason::EndTurn)
            write("\n(the answer is not whole)");
        if ((event.complete || event.error) && !agent.history().save(argv[4], &error)) write("\n" + error.message);
    };
    QObject::connect(line, &QLineEdit::returnPressed, [&] {
        write("\n> " + line->text().toStdString() + "\n");
        run = watch(agent.ask(line->text().toStdString()), &window, show);
        line->clear();
    });
    QObject::connect(stop, &QPushButton::clicked, [&] {
        if (run) run->cancel();
    });

    window.show();
    const int status = QApplication::exec();
    lb_client_shutdown(5000);
    return status;
}
